npu_sources += files(
  'backend_loader.cpp',
  'description.cpp',
  'hints.cpp',
  'input_format.cpp',
  'labels.cpp',
  'metadata.cpp',
  'modelinfo.cpp',
  'modelinfo_keys.cpp',
  'tensor_limit.cpp',
)
