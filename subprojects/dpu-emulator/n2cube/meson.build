shared_library('n2cube', 'model_file.cpp', 'n2cube.cpp', 'task.cpp',
  dependencies: core_dep,
  gnu_symbol_visibility: 'hidden',
  soversion: 4)
