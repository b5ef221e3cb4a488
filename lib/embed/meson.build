# Programs hold the results' structs by value, and a minor release may add to those.
version_parts = meson.project_version().split('.')
public_library_options = {
  'soversion': version_parts[0] + '.' + version_parts[1],
  'install': true,
  'install_rpath': '$ORIGIN:$ORIGIN/gst-npu-1.0',
}

public_headers = files(
  'network.h',
  'opencv.h',
  'raw_image.h',
  '../core/concat.h',
  '../core/error.h',
  '../core/events.h',
  '../core/geometry.h',
  '../core/image.h',
  '../core/results.h',
  '../core/segmentation.h',
)

# Installed, the headers lie side by side, and that is how they include one another.
public_includes = include_directories('.', '../core')

network_lib = shared_library('gst-npu-network-1.0',
  'network.cpp', 'process_claim.cpp', 'raw_image.cpp',
  # What those headers declare, so that no program has to link the private library.
  '../core/geometry.cpp', '../core/image.cpp', '../core/results.cpp', '../core/segmentation.cpp',
  dependencies: npu_dep,
  include_directories: public_includes,
  kwargs: public_library_options)

network_dep = declare_dependency(
  link_with: network_lib,
  include_directories: public_includes,
  dependencies: npu_dep)

pkgconfig = import('pkgconfig')
pkgconfig.generate(
  name: 'gst-npu-network-1.0',
  description: 'Runs a model on an image, on an edge accelerator or the CPU',
  version: meson.project_version(),
  libraries: ['-L${libdir}', '-lgst-npu-network-1.0'],
  subdirs: 'gst-npu-1.0')
