app_lib = shared_library('gst-npu-1.0',
  'bus_error.cpp',
  'callback_thread.cpp',
  'elements.cpp',
  'frame.cpp',
  'inlet.cpp',
  'outlet.cpp',
  'pipeline.cpp',
  'player.cpp',
  '../base/video.cpp',
  dependencies: [meta_dep, network_dep, cpp.find_library('dl', required: false)],
  kwargs: public_library_options)

app_dep = declare_dependency(link_with: app_lib, dependencies: [meta_dep, network_dep])

pkgconfig.generate(
  name: 'gst-npu-1.0',
  description: 'Runs a GStreamer launch line with video inference in a C++ program',
  version: meson.project_version(),
  requires: ['gst-npu-network-1.0', 'gstreamer-1.0'],
  libraries: app_lib,
  subdirs: 'gst-npu-1.0')

# A parent project gets none of the private headers.
public_network_dep = declare_dependency(link_with: network_lib, include_directories: public_includes)
meson.override_dependency('gst-npu-network-1.0', public_network_dep)
meson.override_dependency('gst-npu-1.0',
  declare_dependency(link_with: app_lib, dependencies: [public_network_dep, gst_deps[0]]))
