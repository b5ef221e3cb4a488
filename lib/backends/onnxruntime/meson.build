extensions = '.onnx'

# Only the header is needed here. Makers and packagers put it in different folders.
prefix = get_option('onnxruntime_prefix')
roots = prefix == '' ? ['/usr/local', '/usr'] : [prefix]
header_dir = ''
foreach root : roots
  foreach folder : ['include', 'include/onnxruntime', 'include/onnxruntime/core/session']
    candidate = meson.get_external_property('sys_root', '') + root / folder
    if fs.is_file(candidate / 'onnxruntime_c_api.h')
      header_dir = candidate
    endif
  endforeach
endforeach

built = get_option('onnxruntime').require(header_dir != '',
  error_message: 'onnxruntime_c_api.h was not found; set onnxruntime_prefix').allowed()
if not built
  subdir_done()
endif

library = prefix / 'lib/libonnxruntime.so.1'
backend_modules += shared_module('onnxruntime-backend', 'api.cpp', 'backend.cpp', 'telemetry.cpp',
  cpp_args: [
    '-isystem', header_dir,
    '-DNPU_ONNXRUNTIME_LIBRARY="@0@"'.format(prefix != '' and fs.exists(library) ? library : ''),
  ],
  dependencies: npu_dep,
  link_with: onnx_file_lib,
  install_dir: private_libdir / 'backends/onnxruntime',
  kwargs: backend_options)
