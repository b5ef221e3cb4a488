runner_deps = [core_dep, cpp.find_library('vart-runner'), cpp.find_library('vart-util')]
runner_lib = static_library('emulated-runner', 'emulated_runner.cpp',
  dependencies: runner_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true)
runner_dep = declare_dependency(link_with: runner_lib, dependencies: runner_deps)

shared_library('vart-dpu-runner', 'controller.cpp', 'plugin.cpp', dependencies: runner_dep)
