unit_tests += {'match': {'sources': files('match_test.cpp')}}
