drm_dep = dependency('libdrm', required: get_option('drm'), include_type: 'system')
summary('Displays in gst-npu devices', drm_dep.found(), bool_yn: true, section: 'Build')

toolbox_sources += files(
  'backends.cpp',
  'board_test.cpp',
  'cameras.cpp',
  'device_nodes.cpp',
  'devices.cpp',
  drm_dep.found() ? 'displays_drm.cpp' : 'displays_none.cpp',
  'kms_sink.cpp',
  'launch_line.cpp',
  'link.cpp',
  'machine.cpp',
  'self_test.cpp',
)
toolbox_deps += drm_dep
