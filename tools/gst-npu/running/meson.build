toolbox_sources += files(
  'bench.cpp',
  'detect.cpp',
  'dump.cpp',
  'dump_sources.cpp',
  'measure.cpp',
  'subgraph.cpp',
  'timing.cpp',
)
