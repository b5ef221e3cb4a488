npu_sources += files('key_sections.cpp', 'protobuf.cpp', 'yaml.cpp')
