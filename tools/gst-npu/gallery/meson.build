toolbox_sources += files('gallery.cpp')
