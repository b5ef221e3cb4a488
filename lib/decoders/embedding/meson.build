npu_sources += files('embedding.cpp')
