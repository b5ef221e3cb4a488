# The interface is part of the library. Each vendor's folder is a module.
npu_sources += files('board.cpp', 'frame.cpp')
board_module_sources = files('ledger.cpp', 'venc.cpp', 'vendor.cpp', 'vpss_channel.cpp')
