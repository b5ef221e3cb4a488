npu_sources += files('detection_output.cpp', 'ssd.cpp')
