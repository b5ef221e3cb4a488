element_tests += files('embedding_test.cpp', 'lifetime_test.cpp', 'tensors_test.cpp')
element_test_deps += app_dep
if opencv_dep.found()
  element_tests += files('opencv_test.cpp')
  element_test_deps += opencv_dep
endif
