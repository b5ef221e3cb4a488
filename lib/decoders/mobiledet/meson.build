npu_sources += files('mobiledet.cpp')
