npu_sources += files('densebox.cpp', 'faces.cpp', 'retinaface.cpp', 'scrfd.cpp', 'yunet.cpp')
