toolbox_sources += files('settings.cpp')
