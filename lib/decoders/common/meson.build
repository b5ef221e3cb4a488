npu_sources += files(
  'oriented_box.cpp',
  'pixel_map.cpp',
  'selection.cpp',
  'suppressor.cpp',
  'vectors.cpp',
)
npu_hot_sources += files('at_least.cpp')
