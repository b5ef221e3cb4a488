command_sources += files('view.cpp')
