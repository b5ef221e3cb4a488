npu_sources += files(
  'file.cpp',
  'geometry.cpp',
  'half.cpp',
  'image.cpp',
  'key_sections.cpp',
  'name_key.cpp',
  'object_ids.cpp',
  'parse.cpp',
  'protobuf.cpp',
  'results.cpp',
  'segmentation.cpp',
  'shared_library.cpp',
  'stages.cpp',
  'tensor.cpp',
  'text.cpp',
  'yaml.cpp',
)
npu_private_deps += cpp.find_library('dl', required: false)
