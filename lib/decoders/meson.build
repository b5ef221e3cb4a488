# Each is a folder that defines NAME_decoder(), as in registry.h.
decoders = [
  'yolo',
  'fastestdet',
  'ssd',
  'mobiledet',
  'nanodet',
  'faces',
  'keypoints',
  'attributes',
  'text',
  'classes',
  'embedding',
  'segmentation',
]

npu_sources += files(
  'assembler.cpp',
  'choice.cpp',
  'class_names.cpp',
  'decoding.cpp',
  'foreign_results.cpp',
  'registry.cpp',
  'seams.cpp',
  'turned_outputs.cpp',
)
subdir('common')

rows = []
foreach name : decoders
  subdir(name)
  rows += 'NPU_DECODER(@0@)'.format(name)
endforeach
configure_file(input: 'decoders.inc.in', output: 'decoders.inc',
  configuration: {'ROWS': '\n'.join(rows)})
