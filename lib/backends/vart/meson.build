extensions = '.xmodel'

# gst-npu inspect reads xmodels also where there is no VART.
xmodel_file_lib = static_library('xmodel-file', 'graph.cpp', 'xmodel.cpp',
  dependencies: npu_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true)

# VART has no pkg-config file.
vart_deps = []
vart_found = true
foreach library, header : {
  'vart-runner': 'vart/runner_ext.hpp',
  'xir': 'xir/graph/graph.hpp',
  'unilog': 'UniLog/UniLog.hpp',
}
  vart_deps += cpp.find_library(library, has_headers: header, required: get_option('vart'))
  vart_found = vart_found and vart_deps[-1].found()
endforeach
built = vart_found
if not built
  subdir_done()
endif

vart_lib = static_library('vart-model', 'device_claim.cpp', 'model.cpp', 'request.cpp', 'ending.cpp',
  dependencies: [npu_dep, vart_deps],
  link_with: [dpu_lib, xmodel_file_lib],
  gnu_symbol_visibility: 'hidden',
  pic: true)

backend_modules += shared_module('vart-backend', 'backend.cpp',
  dependencies: npu_dep,
  link_with: vart_lib,
  install_dir: private_libdir / 'backends/vart',
  kwargs: backend_options)

backend_modules += executable('vart-trial', 'trial_main.cpp', 'device_lock.cpp',
  export_dynamic: true,
  dependencies: npu_dep,
  link_with: vart_lib,
  install_dir: private_libdir / 'backends/vart',
  kwargs: backend_options)

backend_modules += executable('vart-query', 'query_main.cpp', 'device_claim.cpp',
  'device_lock.cpp',
  export_dynamic: true,
  # That check needs the type information of classes whose library is opened only at run time.
  cpp_args: '-fno-sanitize=vptr',
  dependencies: [npu_dep, json_dep],
  link_with: dpu_lib,
  override_options: ['optimization=1'],
  install_dir: private_libdir / 'backends/vart',
  kwargs: backend_options)
