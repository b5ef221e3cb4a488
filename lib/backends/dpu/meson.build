# What the two runtimes of AMD's DPU have in common.
dpu_lib = static_library('dpu', 'helper_process.cpp', 'trial.cpp', 'turns.cpp',
  dependencies: [npu_dep, dependency('threads'), cpp.find_library('dl', required: false)],
  gnu_symbol_visibility: 'hidden',
  build_by_default: false,
  pic: true)
