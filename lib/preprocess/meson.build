npu_sources += files(
  'color.cpp',
  'encoding.cpp',
  'kernels_scalar.cpp',
  'kernels_vector.cpp',
  'padding.cpp',
  'pass.cpp',
  'placement.cpp',
  'preprocessor.cpp',
  'reference.cpp',
  'surface.cpp',
  'taps.cpp',
)
