project('gst-npu', 'cpp',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 0.61',
  default_options: ['cpp_std=c++17', 'buildtype=release', 'warning_level=2'])

cpp = meson.get_compiler('cpp')
fs = import('fs')
devenv = environment()
has_tools = get_option('tools').allowed()
# Whoever uses gst-npu as a subproject gets its tests only by asking.
tests_option = get_option('tests').disable_auto_if(meson.is_subproject())

# Programs do not link the inference library itself, so it lives beside its backends.
private_libdir = get_option('prefix') / get_option('libdir') / 'gst-npu-1.0'
private_rpath = private_libdir
if get_option('wheel')
  # meson-python moves libdir into the wheel, and points each file at it by a relative path.
  private_libdir = get_option('libdir')
  private_rpath = ''
endif

# For the two large binaries. Static libraries are left out, as they would need a special archiver.
shrink_args = []
if get_option('optimization') == 's'
  shrink_args = ['-fno-semantic-interposition']
  # With LTO, clean-ups run through libgcc's personality routine. A private copy of that aborts on
  # an exception that libstdc++'s unwinder has raised.
  if ('-static-libgcc' not in get_option('cpp_link_args')
      and cpp.links('int main() {}', args: '-lgcc_s', name: 'shared libgcc'))
    shrink_args += '-flto'
  endif
  add_project_arguments('-ffunction-sections', '-fdata-sections', '-fvisibility-inlines-hidden',
    language: 'cpp')
  # The names of templates would be a fifth of a board's build.
  add_project_link_arguments('-Wl,--gc-sections', '-Wl,-Bsymbolic-functions',
    '-Wl,--version-script=' + meson.project_source_root() / 'tools/cross/exports.map',
    language: 'cpp')
endif

public_includes = include_directories('include')
install_subdir('include/npu', install_dir: get_option('includedir') / 'gst-npu-1.0')

subdir('lib')
subdir('gst')
if has_tools
  subdir('tools/gst-npu')
endif
subdir('python')
subdir('pipelines')

# What a launch line needs for a model on the CPU.
cpu_backends = []
foreach module : backend_modules
  if module.name() in ['onnxruntime-backend', 'opencv-backend']
    cpu_backends += module
  endif
endforeach
alias_target('demo', plugin, cpu_backends)

if tests_option.allowed()
  if get_option('nnie').allowed() and opencv_dep.found()
    meson.override_dependency('opencv-dnn', opencv_dep)
  endif
  strictness = 'werror=@0@'.format(get_option('werror'))
  subproject('stand-in-streams', default_options: strictness)
  subproject('sophgo-stand-in', default_options: strictness)
  hisilicon_stand_in = subproject('hisilicon-stand-in', default_options: strictness)
endif
subdir('tests')

if vart_found and tests_option.allowed()
  subproject('dpu-emulator', default_options: strictness)
endif

meson.add_devenv(devenv)

summary({
  'GStreamer': gst_deps[0].version(),
  'Highway': hwy_dep.version(),
  'Label text': pango_dep.found(),
  'MQTT': mosquitto_dep.found(),
  'HTTP': microhttpd_dep.found(),
  'RTSP': rtsp_server_dep.found(),
  'YAML': yaml_dep.found(),
  'Command': has_tools,
  'Python': has_python,
  'Tests': gtest_dep.found(),
}, bool_yn: true, section: 'Build')
