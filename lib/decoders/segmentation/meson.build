npu_sources += files('one_channel.cpp', 'seg_decoder.cpp', 'segmentation.cpp')
npu_hot_sources += files('argmax.cpp')
