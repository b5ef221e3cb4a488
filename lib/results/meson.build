npu_sources += files(
  'event_log.cpp',
  'object_ids.cpp',
  'results.cpp',
  'segmentation.cpp',
  'stages.cpp',
)
