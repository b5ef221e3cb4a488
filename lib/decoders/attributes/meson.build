npu_sources += files('attributes.cpp')
