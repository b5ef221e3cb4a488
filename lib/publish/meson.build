npu_sources += files('json_line.cpp', 'line_file.cpp')
npu_private_deps += dependency('nlohmann_json', version: '>= 3.9', include_type: 'system')
