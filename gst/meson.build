gst_deps = []
foreach name : ['gstreamer-1.0', 'gstreamer-base-1.0', 'gstreamer-video-1.0']
  gst_deps += dependency(name, version: '>= 1.14', include_type: 'system')
endforeach

gst_pch = meson.current_source_dir() / 'pch/gstreamer.h'

# A library of its own, because a process may register each type of metadata only once.
meta_lib = shared_library('npu-meta', 'meta/meta.cpp',
  dependencies: [npu_dep, gst_deps, cpp.find_library('dl', required: false)],
  install: true,
  install_dir: private_libdir,
  install_rpath: private_rpath)

meta_dep = declare_dependency(
  link_with: meta_lib,
  include_directories: '.',
  dependencies: [npu_dep, gst_deps])

subdir('clips')

plugin_sources = []
plugin_deps = []
subdir('elements/board')
subdir('elements/interop')
subdir('elements/tracking')
subdir('elements/vision')

plugin = shared_module('gstnpu',
  plugin_sources,
  'elements/clips.cpp',
  'elements/decode.cpp',
  'elements/detect.cpp',
  'elements/infer.cpp',
  'elements/overlay.cpp',
  'elements/plugin.cpp',
  'elements/preprocess.cpp',
  'elements/publish.cpp',
  'base/board_memory.cpp',
  'base/composition.cpp',
  'base/element.cpp',
  'base/filter.cpp',
  'base/frame_copier.cpp',
  'base/key_property.cpp',
  'base/lane_query.cpp',
  'base/lateness.cpp',
  'base/messages.cpp',
  'base/orientation.cpp',
  'base/pointer_query.cpp',
  'base/reference_frames.cpp',
  'base/scene_watch.cpp',
  'base/scheduled_stream.cpp',
  'base/video.cpp',
  cpp_args: [
    '-DPACKAGE="gst-npu"',
    '-DNPU_VERSION="@0@"'.format(meson.project_version()),
    shrink_args,
  ],
  link_args: shrink_args,
  cpp_pch: gst_pch,
  dependencies: [meta_dep, plugin_deps],
  link_depends: clip_module,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: private_rpath)

devenv.prepend('GST_PLUGIN_PATH', meson.current_build_dir())

subdir('app')
subdir('rtsp')
