unit_tests += {'preprocess': {'sources': files('placement_test.cpp')}}
