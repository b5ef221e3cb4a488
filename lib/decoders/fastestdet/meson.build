npu_sources += files('fastestdet.cpp')
