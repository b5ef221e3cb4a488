unit_tests += {'decoders': {
  'sources': files(
    'anchor_head_test.cpp',
    'crowds_test.cpp',
    'dense_test.cpp',
    'exported_head_test.cpp',
    'raw_extras_test.cpp',
    'raw_head_test.cpp',
    'recorded_test.cpp',
    'search_test.cpp',
    'second_stage_test.cpp',
    'segmentation_test.cpp',
    'tasks_test.cpp',
    'values_test.cpp',
  ),
  'dependencies': [hwy_dep, json_dep],
}}
