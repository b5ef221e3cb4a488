command_sources += files(
  'average_precision.cpp',
  'class_pairing.cpp',
  'coco_dataset.cpp',
  'coco_records.cpp',
  'data_yaml.cpp',
  'eval.cpp',
  'yolo_dataset.cpp',
)
