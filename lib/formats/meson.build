npu_sources += files(
  'bracket_list.cpp',
  'json_values.cpp',
  'json_writer.cpp',
  'key_file.cpp',
  'protobuf.cpp',
  'prototxt.cpp',
  'yaml_values.cpp',
)

npu_modules += shared_module('json-parser', 'json_parser.cpp',
  dependencies: json_dep,
  install_dir: private_libdir / 'formats',
  kwargs: npu_module_options)

yaml_dep = dependency('yaml-0.1', required: get_option('yaml'), include_type: 'system')
if yaml_dep.found()
  npu_modules += shared_module('yaml-parser', 'yaml_parser.cpp',
    dependencies: yaml_dep,
    install_dir: private_libdir / 'formats',
    kwargs: npu_module_options)
endif
