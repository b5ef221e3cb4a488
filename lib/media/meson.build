npu_sources += files('geometry.cpp', 'half.cpp', 'image.cpp', 'tensor.cpp', 'turn.cpp')
