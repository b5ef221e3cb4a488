# count.py gives libyuv's source, so that it is built with the board's flags.
libyuv_source = meson.get_external_property('libyuv_source', '')
if libyuv_source == ''
  subdir_done()
endif

libyuv_files = []
foreach name : ['convert', 'convert_argb', 'cpu_id', 'planar_functions', 'row_any', 'row_common',
                'row_neon', 'row_neon64', 'scale', 'scale_any', 'scale_common', 'scale_neon',
                'scale_neon64', 'scale_uv']
  libyuv_files += libyuv_source / 'source' / name + '.cc'
endforeach
libyuv_headers = include_directories(libyuv_source / 'include', is_system: true)
libyuv = static_library('yuv', libyuv_files,
  include_directories: libyuv_headers,
  override_options: ['optimization=3', 'warning_level=0', 'werror=false'])

count_sources = files(
  '../../support/synthetic_model.cpp',
  '../../support/test_image.cpp',
  '../raw_heads.cpp',
  'libyuv_chain.cpp',
  'main.cpp',
  'preprocess_cases.cpp',
  'result_cases.cpp')
count_args = []
count_deps = [meta_dep]

# Only AArch64's OpenCV is built for the processor as well as we are.
if host_machine.cpu_family() == 'aarch64'
  count_sources += files('opencv_chain.cpp')
  count_args += ['-DNPU_BENCH_OPENCV',
    '-isystem', meson.get_external_property('sys_root') + '/usr/include/opencv4']
  count_deps += [cpp.find_library('opencv_core'), cpp.find_library('opencv_imgproc')]
endif

executable('npu-count', count_sources,
  cpp_args: count_args,
  dependencies: count_deps,
  include_directories: ['../..', libyuv_headers],
  link_depends: plugin,
  link_with: libyuv,
  override_options: ['optimization=3'])

executable('npu-resize', 'resize.cpp', dependencies: npu_dep)
