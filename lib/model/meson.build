npu_sources += files(
  'anchor_head.cpp',
  'backend_loader.cpp',
  'description.cpp',
  'exported_head.cpp',
  'feature_maps.cpp',
  'head.cpp',
  'hints.cpp',
  'input_format.cpp',
  'labels.cpp',
  'metadata.cpp',
  'modelinfo.cpp',
  'raw_head.cpp',
)
