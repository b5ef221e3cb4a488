npu_sources += files(
  'attributes.cpp',
  'ballot.cpp',
  'event_log.cpp',
  'object_ids.cpp',
  'results.cpp',
  'segmentation.cpp',
  'stages.cpp',
)
