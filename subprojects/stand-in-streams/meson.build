project('stand-in-streams', 'cpp', default_options: ['cpp_std=c++17', 'warning_level=2'])

streams = static_library('streams', 'h264.cpp', 'h265.cpp', 'jpeg.cpp', pic: true)
meson.override_dependency('stand-in-streams',
  declare_dependency(link_with: streams, include_directories: '.'))
