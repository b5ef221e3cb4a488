npu_sources += files(
  'geometry.cpp',
  'half.cpp',
  'image.cpp',
  'outputs.cpp',
  'tensor.cpp',
  'turn.cpp',
)
