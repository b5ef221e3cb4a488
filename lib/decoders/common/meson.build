npu_sources += files(
  'at_least.cpp',
  'dense_fields.cpp',
  'dense_head.cpp',
  'oriented_box.cpp',
  'pixel_map.cpp',
  'rivals.cpp',
  'selection.cpp',
  'suppressor.cpp',
  'vectors.cpp',
)
