unit_tests += {'publish': {'sources': files('publish_test.cpp')}}
