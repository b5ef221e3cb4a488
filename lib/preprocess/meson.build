npu_sources += files('placement.cpp')
