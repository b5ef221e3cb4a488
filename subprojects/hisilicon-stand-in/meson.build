project('hisilicon-stand-in', 'cpp', default_options: ['cpp_std=c++17', 'warning_level=2'])

dependencies = [dependency('threads'), dependency('stand-in-streams')]
drivers = static_library('drivers',
  'drivers/cache.cpp',
  'drivers/encoder.cpp',
  'drivers/ive.cpp',
  'drivers/memory.cpp',
  'drivers/nnie.cpp',
  'drivers/nnie_checks.cpp',
  'drivers/output.cpp',
  'drivers/picture.cpp',
  'drivers/pools.cpp',
  'drivers/state.cpp',
  'drivers/vgs.cpp',
  'drivers/vpss.cpp',
  dependencies: dependencies,
  pic: true)

executable('status', 'status.cpp', link_with: drivers, dependencies: dependencies)

# Preloaded below HiSilicon's real libraries, in place of the kernel.
shared_module('devices', 'devices/calls.cpp', 'devices/requests.cpp',
  link_with: drivers,
  dependencies: [dependencies, meson.get_compiler('cpp').find_library('dl', required: false)])

# In place of those libraries. Like them, these do not name each other: the caller opens them in order.
libraries = [
  shared_module('mpi', 'libraries/mpi.cpp', link_whole: drivers, dependencies: dependencies),
  shared_module('ive', 'libraries/ive.cpp'),
  shared_module('hdmi', 'libraries/hdmi.cpp'),
]
foreach name : ['securec', 'VoiceEngine', 'upvqe', 'dnvqe']
  libraries += shared_module(name, 'libraries/prerequisite.cpp', cpp_args: '-DMARK=has_' + name)
endforeach
folder = meson.current_build_dir()

opencv = dependency('opencv-dnn', required: false, allow_fallback: false)
if opencv.found()
  shared_module('nnie', 'libraries/nnie.cpp', 'libraries/twin.cpp',
    dependencies: [opencv, dependency('threads')])
endif
