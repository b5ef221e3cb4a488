extensions = '.elf .so'
built = get_option('dnndk').allowed()
if not built
  subdir_done()
endif

dnndk_lib = static_library('dnndk-model',
  'elf_file.cpp', 'kernel.cpp', 'kernel_file.cpp', 'model.cpp', 'n2cube.cpp',
  dependencies: npu_dep,
  link_with: dpu_lib,
  gnu_symbol_visibility: 'hidden',
  pic: true)

backend_modules += shared_module('dnndk-backend', 'backend.cpp',
  dependencies: npu_dep,
  link_with: dnndk_lib,
  install_dir: private_libdir / 'backends/dnndk',
  kwargs: backend_options)

backend_modules += executable('dnndk-trial', 'trial_main.cpp',
  dependencies: npu_dep,
  link_with: dnndk_lib,
  install_dir: private_libdir / 'backends/dnndk',
  kwargs: backend_options)
