npu_sources += files(
  'dynamic_links.cpp',
  'file.cpp',
  'keys.cpp',
  'log.cpp',
  'name_key.cpp',
  'parse.cpp',
  'settings.cpp',
  'shared_library.cpp',
  'text.cpp',
)
npu_private_deps += cpp.find_library('dl', required: false)
