command_sources += files(
  'agreement.cpp',
  'compare.cpp',
  'comparison.cpp',
  'html_report.cpp',
  'layer.cpp',
  'layer_graph.cpp',
  'matching.cpp',
  'side.cpp',
  'similarity.cpp',
  'text_dumps.cpp',
  'verdict.cpp',
)
