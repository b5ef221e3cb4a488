npu_sources += files('keypoints.cpp')
