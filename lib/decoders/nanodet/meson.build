npu_sources += files('nanodet.cpp')
