support_lib = static_library('support', 'synthetic_model.cpp', 'test_image.cpp',
  include_directories: '..',
  dependencies: npu_dep)

support_dep = declare_dependency(
  link_with: support_lib,
  include_directories: '..',
  dependencies: npu_dep)
