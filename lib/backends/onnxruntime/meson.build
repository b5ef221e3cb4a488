extensions = '.onnx'
built = get_option('onnxruntime').allowed()
if not built
  subdir_done()
endif

prefix = get_option('onnxruntime_prefix')
library = prefix == '' ? '' : prefix / 'lib/libonnxruntime.so.1'
backend_modules += shared_module('onnxruntime-backend', 'api.cpp', 'backend.cpp', 'telemetry.cpp',
  cpp_args: '-DNPU_ONNXRUNTIME_LIBRARY="@0@"'.format(library),
  dependencies: npu_dep,
  link_with: onnx_file_lib,
  install_dir: private_libdir / 'backends/onnxruntime',
  kwargs: backend_options)
