core_lib = static_library('dpu-emulator-core',
  'activation.cpp',
  'convolution.cpp',
  'cpu_layers.cpp',
  'device.cpp',
  'dpu_layers.cpp',
  'layer.cpp',
  'network.cpp',
  include_directories: '..',
  dependencies: xir_deps,
  gnu_symbol_visibility: 'hidden',
  # Unvectorised, a frame of a real network takes many seconds.
  override_options: ['optimization=3'],
  pic: true)

core_dep = declare_dependency(link_with: core_lib, include_directories: '..', dependencies: xir_deps)
