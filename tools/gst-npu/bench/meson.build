toolbox_sources += files('bench.cpp', 'measure.cpp', 'timing.cpp')
