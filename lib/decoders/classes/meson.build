npu_sources += files('classes.cpp')
