extensions = '.onnx .weights .cfg .caffemodel .prototxt'
built = opencv_dep.found()
if not built
  subdir_done()
endif

backend_modules += shared_module('opencv-backend', 'backend.cpp', 'network_files.cpp',
  dependencies: [npu_dep, opencv_dep],
  link_with: onnx_file_lib,
  install_dir: private_libdir / 'backends/opencv',
  kwargs: backend_options)
