# Built into the plugin: nothing else takes frames from a camera.
camera_sources = files('../backends/nnie/libraries.cpp', 'hisilicon/media_stack.cpp',
  'sophgo/media_stack.cpp', 'vpss.cpp')
