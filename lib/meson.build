glib_dep = dependency('glib-2.0', version: '>= 2.56')
hwy_dep = dependency('libhwy', version: '>= 1.0.3', include_type: 'system')
if host_machine.cpu_family() == 'arm'
  # Without this, GCC hides the half floats that Highway's NEON code names.
  hwy_dep = declare_dependency(dependencies: hwy_dep, version: hwy_dep.version(),
    compile_args: cpp.get_supported_arguments('-mfp16-format=ieee'))
endif

json_dep = dependency('nlohmann_json', version: '>= 3.9', include_type: 'system')

# Debian's per-module OpenCV packages have no pkg-config file.
opencv_dep = dependency('opencv4', required: false, include_type: 'system')
if get_option('opencv').disabled()
  opencv_dep = dependency('', required: false)
elif not opencv_dep.found()
  opencv_args = ['-isystem', meson.get_external_property('sys_root', '') + '/usr/include/opencv4']
  # The library comes first: Meson would remember a missing header after it is installed.
  if (cpp.find_library('opencv_dnn', required: get_option('opencv')).found() and
      cpp.has_header('opencv2/dnn.hpp', args: opencv_args, required: get_option('opencv')))
    opencv_libs = []
    foreach module : ['core', 'imgproc', 'dnn']
      opencv_libs += cpp.find_library('opencv_' + module)
    endforeach
    opencv_dep = declare_dependency(compile_args: opencv_args, dependencies: opencv_libs)
  endif
endif

npu_includes = [include_directories('.'), public_includes]
npu_pch = meson.current_source_dir() / 'pch/library.h'
npu_sources = []
npu_private_deps = [hwy_dep]
npu_args = []
# The loops that are most of a frame's cost. A build for size does not apply to them.
# All of Highway's users belong here: GCC 12 crashes on arm_sve.h after a precompiled header.
npu_hot_sources = []
npu_hot_args = ['-ftree-vectorize', '-fno-math-errno']

# Parts of the library that it opens on first use. They need only its headers.
npu_modules = []
npu_module_options = {
  'gnu_symbol_visibility': 'hidden',
  'include_directories': npu_includes,
  'install': true,
}

subdir('base')
subdir('formats')
subdir('media')
subdir('results')
subdir('model')
subdir('boards')
subdir('preprocess')
subdir('infer')
subdir('decoders')
subdir('publish')
subdir('draw')
subdir('track')
subdir('match')
subdir('vision')

npu_hot_lib = static_library('npu-hot', npu_hot_sources,
  cpp_args: npu_hot_args,
  include_directories: npu_includes,
  dependencies: [glib_dep, hwy_dep],
  override_options: get_option('optimization') == 's' ? ['optimization=2'] : [])

npu_lib = shared_library('npu', npu_sources,
  cpp_args: [npu_args, shrink_args],
  link_args: shrink_args,
  cpp_pch: npu_pch,
  include_directories: npu_includes,
  dependencies: [glib_dep, dependency('threads'), npu_private_deps],
  link_depends: npu_modules,
  link_whole: npu_hot_lib,
  install: true,
  install_dir: private_libdir)

npu_dep = declare_dependency(
  link_with: npu_lib,
  include_directories: npu_includes,
  dependencies: [glib_dep, dependency('threads')])

if has_tools
  subdir('dump')
endif
subdir('backends')
board_modules = []
if get_option('vpss').allowed()
  subdir('boards/hisilicon')
  subdir('boards/sophgo')
endif
subdir('clips')
subdir('embed')
subdir('serve')
subdir('vision/opencv')
