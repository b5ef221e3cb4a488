toolbox_sources += files('detect.cpp')
