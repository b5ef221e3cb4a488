draw_tests = files('box_test.cpp', 'label_cache_test.cpp', 'over_time_test.cpp', 'shape_test.cpp',
  'tint_test.cpp', 'turn_test.cpp')
if pango_dep.found()
  draw_tests += files('allocation_test.cpp', 'tab_test.cpp', 'typesetter_test.cpp')
else
  draw_tests += files('no_text_test.cpp')
endif

unit_tests += {'draw': {'sources': draw_tests}}
