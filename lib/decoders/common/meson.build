npu_sources += files(
  'dense_fields.cpp',
  'dense_head.cpp',
  'oriented_box.cpp',
  'pixel_map.cpp',
  'selection.cpp',
  'suppressor.cpp',
  'vectors.cpp',
)
npu_hot_sources += files('at_least.cpp', 'rivals.cpp')
