npu_sources += files(
  'backend_loader.cpp',
  'description.cpp',
  'input_format.cpp',
  'input_keys.cpp',
  'labels.cpp',
  'metadata.cpp',
  'model_file.cpp',
  'modelinfo.cpp',
  'modelinfo_keys.cpp',
  'notes.cpp',
  'tensor_limit.cpp',
)
