# Only the command and the replay backend need this, so it stays out of every pipeline's memory.
dump_lib = static_library('dump', 'dump.cpp', 'recorder.cpp',
  '../formats/npy.cpp', '../formats/packing.cpp',
  dependencies: [npu_dep, json_dep],
  override_options: ['optimization=1'],
  gnu_symbol_visibility: 'hidden',
  pic: true)
dump_dep = declare_dependency(link_with: dump_lib, dependencies: npu_dep)
