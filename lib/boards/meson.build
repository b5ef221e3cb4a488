# The interface is part of the library. Each vendor's folder is a module.
npu_sources += files('board.cpp', 'frame.cpp')
