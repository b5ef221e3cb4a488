clip_module = []
if not get_option('clips').allowed()
  subdir_done()
endif

clip_module = shared_module('clip-recorder',
  'camera_stream.cpp',
  'clip_writer.cpp',
  'recorder.cpp',
  'surroundings.cpp',
  '../base/side_chain.cpp',
  '../base/side_encoder.cpp',
  include_directories: '..',
  dependencies: [clips_dep, gst_deps],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: private_libdir / 'clips',
  install_rpath: private_rpath)
