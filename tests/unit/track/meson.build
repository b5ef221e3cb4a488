unit_tests += {'track': {'sources': files('track_test.cpp', 'zone_change_test.cpp', 'zones_test.cpp')}}
