npu_sources += files('text.cpp')
