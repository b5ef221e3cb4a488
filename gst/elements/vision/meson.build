plugin_sources += files('color_detect.cpp', 'histogram.cpp', 'motion.cpp')
