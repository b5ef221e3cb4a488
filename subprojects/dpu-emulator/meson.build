project('dpu-emulator', 'cpp',
  license: 'LGPL-2.1-or-later',
  default_options: ['cpp_std=c++17', 'warning_level=2'])

cpp = meson.get_compiler('cpp')
xir_deps = [dependency('threads')]
foreach library : ['xir', 'unilog', 'glog']
  xir_deps += cpp.find_library(library)
endforeach

# Each stand-in has a folder of its own, so that a library path can hold any choice of them.
subdir('core')
subdir('vart')
subdir('graph-runner')
subdir('n2cube')
