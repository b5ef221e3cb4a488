onnx_file_lib = static_library('onnx-file', 'graph_evidence.cpp', 'onnx_file.cpp',
  dependencies: npu_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true)
