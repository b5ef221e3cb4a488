unit_tests += {'core': {'sources': files('core_test.cpp')}}
