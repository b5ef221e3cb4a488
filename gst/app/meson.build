public_headers += files('pipeline.h')
install_headers(public_headers, subdir: 'gst-npu-1.0/npu')

app_lib = shared_library('gst-npu-1.0',
  'bus_error.cpp',
  'callback_thread.cpp',
  'elements.cpp',
  'frame.cpp',
  'inlet.cpp',
  'outlet.cpp',
  'pipeline.cpp',
  'player.cpp',
  '../support/video.cpp',
  dependencies: [meta_dep, network_dep, cpp.find_library('dl', required: false)],
  kwargs: public_library_options)

app_dep = declare_dependency(link_with: app_lib, dependencies: [meta_dep, network_dep])

pkgconfig.generate(
  name: 'gst-npu-1.0',
  description: 'Runs a GStreamer launch line with video inference in a C++ program',
  version: meson.project_version(),
  requires: ['gst-npu-network-1.0', 'gstreamer-1.0'],
  libraries: ['-L${libdir}', '-lgst-npu-1.0'],
  subdirs: 'gst-npu-1.0')

if meson.is_subproject()
  subdir('subproject/npu')
endif
