npu_sources += files('gallery.cpp', 'matcher.cpp')
