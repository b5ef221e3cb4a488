npu_sources += files(
  'camera_watch.cpp',
  'color_detector.cpp',
  'color_ranges.cpp',
  'histograms.cpp',
  'packed_copy.cpp',
)
npu_hot_sources += files('motion_watch.cpp')
