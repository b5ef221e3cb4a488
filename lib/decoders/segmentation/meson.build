npu_sources += files('argmax.cpp', 'one_channel.cpp', 'seg_decoder.cpp', 'segmentation.cpp')
