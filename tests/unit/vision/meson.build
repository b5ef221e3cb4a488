unit_tests += {'motion': {'sources': files('motion_test.cpp')}}
if opencv_dep.found()
  unit_tests += {'vision': {'sources': files('vision_test.cpp'), 'dependencies': [opencv_dep]}}
endif
