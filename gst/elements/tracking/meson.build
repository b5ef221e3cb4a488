plugin_sources += files('match.cpp', 'track.cpp', 'zones.cpp')
