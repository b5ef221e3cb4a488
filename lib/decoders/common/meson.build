npu_sources += files(
  'at_least.cpp',
  'oriented_box.cpp',
  'pixel_map.cpp',
  'selection.cpp',
  'suppressor.cpp',
  'vectors.cpp',
)
