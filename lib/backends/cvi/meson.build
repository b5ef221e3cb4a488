extensions = '.cvimodel'
built = get_option('cvi').allowed()
if not built
  subdir_done()
endif

backend_modules += shared_module('cvi-backend',
  'backend.cpp',
  'container.cpp',
  'flatbuffer.cpp',
  'ion.cpp',
  'program.cpp',
  'runtime.cpp',
  dependencies: npu_dep,
  install_dir: private_libdir / 'backends/cvi',
  kwargs: backend_options)
