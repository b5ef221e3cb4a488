toolbox_sources += files(
  'inspect.cpp',
  'inspection.cpp',
  'modelinfo_text.cpp',
  'report.cpp',
  'settings.cpp',
  'xmodel_graph.cpp',
  'xmodel_json.cpp',
)
toolbox_deps += declare_dependency(link_with: [onnx_file_lib, xmodel_file_lib])
