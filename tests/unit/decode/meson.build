unit_tests += {'decode': {
  'sources': files('exported_head_test.cpp', 'raw_head_test.cpp', 'recorded_test.cpp', 'values_test.cpp'),
  'dependencies': [hwy_dep, json_dep],
}}
