project('sophgo-stand-in', 'cpp', default_options: ['cpp_std=c++17', 'warning_level=2'])

threads = dependency('threads')
drivers = static_library('drivers',
  'drivers/encoder.cpp',
  'drivers/input.cpp',
  'drivers/memory.cpp',
  'drivers/output.cpp',
  'drivers/picture.cpp',
  'drivers/state.cpp',
  'drivers/vpss.cpp',
  dependencies: [threads, dependency('stand-in-streams')],
  pic: true)

executable('status', 'status.cpp', link_with: drivers, dependencies: threads)

# Preloaded below Sophgo's real libraries, in place of the kernel.
shared_module('devices', 'devices/calls.cpp', 'devices/media.cpp', 'devices/sensor.cpp',
  'devices/tpu.cpp',
  link_with: drivers,
  dependencies: [threads, meson.get_compiler('cpp').find_library('dl', required: false)])

# In place of those libraries. Like them, these do not name what they need.
unlinked = {'override_options': ['b_lundef=false'], 'link_args': '-Wl,-z,lazy', 'dependencies': threads}
shared_module('sys', 'libraries/system.cpp', link_whole: drivers, kwargs: unlinked)
shared_module('vpu', 'libraries/video.cpp', kwargs: unlinked)
shared_module('venc', 'libraries/encoder.cpp', kwargs: unlinked)
shared_module('sns_full', 'libraries/sensors.cpp', kwargs: unlinked)
isp = shared_library('isp', 'libraries/isp.cpp', kwargs: unlinked)
foreach name : ['isp_algo', 'ae', 'awb', 'cvi_bin']
  run_command('ln', '-fs', 'libisp.so', meson.current_build_dir() / 'lib' + name + '.so', check: true)
endforeach
