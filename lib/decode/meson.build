npu_sources += files(
  'at_least.cpp',
  'box_coding.cpp',
  'candidates.cpp',
  'plausibility.cpp',
  'vector_decoders.cpp',
  'yolo_decoder.cpp',
)
