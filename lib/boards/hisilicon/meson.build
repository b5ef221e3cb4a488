board_modules += shared_module('hisilicon-board',
  'board.cpp',
  '../vpss_channel.cpp',
  '../../backends/nnie/libraries.cpp',
  dependencies: npu_dep,
  install_dir: private_libdir / 'boards/hisilicon',
  kwargs: backend_options)
