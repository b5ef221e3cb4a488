npu_sources += files('json_line.cpp', 'line_file.cpp')
json_dep = dependency('nlohmann_json', version: '>= 3.9', include_type: 'system')
npu_private_deps += json_dep
