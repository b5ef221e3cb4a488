npu_sources += files(
  'color.cpp',
  'encoding.cpp',
  'hardware_scaling.cpp',
  'likeness.cpp',
  'narrowed_rows.cpp',
  'padding.cpp',
  'pass.cpp',
  'placement.cpp',
  'preprocessor.cpp',
  'reference.cpp',
  'surface.cpp',
  'taps.cpp',
)

# These loops are most of a frame's cost, so a build for size does not apply to them.
preprocess_kernels = static_library('preprocess-kernels',
  'kernels_scalar.cpp',
  'kernels_vector.cpp',
  dependencies: hwy_dep,
  include_directories: npu_includes,
  override_options: get_option('optimization') == 's' ? ['optimization=2'] : [])
npu_private_deps += declare_dependency(link_whole: preprocess_kernels)
npu_sources += files('warp.cpp')
