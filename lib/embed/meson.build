# Programs hold the results' structs by value, and a minor release may add to those.
version_parts = meson.project_version().split('.')
public_library_options = {
  'soversion': version_parts[0] + '.' + version_parts[1],
  'install': true,
  'install_rpath': '$ORIGIN:$ORIGIN/gst-npu-1.0',
}

network_lib = shared_library('gst-npu-network-1.0',
  'network.cpp', 'process_claim.cpp', 'raw_image.cpp',
  # What the installed headers declare, so that no program has to link the private library.
  '../base/settings.cpp', '../media/geometry.cpp', '../media/half.cpp', '../media/image.cpp',
  '../media/outputs.cpp', '../media/tensor.cpp', '../media/turn.cpp', '../results/results.cpp',
  '../results/segmentation.cpp',
  include_directories: public_includes,
  dependencies: npu_dep,
  kwargs: public_library_options)

network_dep = declare_dependency(link_with: network_lib, dependencies: npu_dep)

pkgconfig = import('pkgconfig')
pkgconfig.generate(
  name: 'gst-npu-network-1.0',
  description: 'Runs a model on an image, on an edge accelerator or the CPU',
  version: meson.project_version(),
  libraries: network_lib,
  subdirs: 'gst-npu-1.0')
