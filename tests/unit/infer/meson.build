unit_tests += {'infer': {'sources': files('regions_test.cpp', 'scheduler_test.cpp')}}
