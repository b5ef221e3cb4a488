npu_sources += files(
  'assignment.cpp',
  'box_index.cpp',
  'motion.cpp',
  'tally.cpp',
  'timeline.cpp',
  'track_set.cpp',
  'tracker.cpp',
  'zone_counter.cpp',
  'zone_file.cpp',
  'zone_geometry.cpp',
)
