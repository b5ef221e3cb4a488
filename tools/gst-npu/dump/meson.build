toolbox_sources += files('dump.cpp', 'dump_sources.cpp')
