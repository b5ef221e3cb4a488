unit_tests += {'base': {'sources': files('core_test.cpp')}}
