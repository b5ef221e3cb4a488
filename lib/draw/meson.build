npu_sources += files()
