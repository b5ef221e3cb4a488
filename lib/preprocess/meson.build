npu_sources += files(
  'color.cpp',
  'padding.cpp',
  'placement.cpp',
  'preprocessor.cpp',
  'reference.cpp',
  'surface.cpp',
)
