command_sources += files('diagnose.cpp', 'evidence.cpp', 'suspects.cpp', 'trials.cpp')
