python_option = get_option('python').disable_auto_if(meson.is_cross_build() or meson.is_subproject())
has_python = false
if python_option.disabled()
  subdir_done()
endif

# pip says which Python a wheel is for. Any other build is for the system's, as is its NumPy.
is_for_system = (not get_option('wheel') and not meson.is_cross_build() and
  fs.exists('/usr/bin/python3'))
python = import('python').find_installation(is_for_system ? '/usr/bin/python3' : 'python3',
  required: python_option)
if not python.found()
  subdir_done()
endif

python_dep = python.dependency(required: python_option, include_type: 'system')
# The system's pybind11 may be too old for a wheel's Python, so pip brings its own.
pybind11_dep = dependency('pybind11', version: '>= 2.9', required: python_option,
  method: get_option('wheel') ? 'config-tool' : 'auto', include_type: 'system')
has_python = python_option.require(python.language_version().version_compare('>= 3.10'),
  error_message: 'gst_npu needs Python 3.10 or newer').allowed()
has_python = has_python and python_dep.found() and pybind11_dep.found()
if not has_python
  subdir_done()
endif

native_sources = files(
  'native/arrays.cpp',
  'native/decoders.cpp',
  'native/gil.cpp',
  'native/images.cpp',
  'native/module.cpp',
  'native/pipeline.cpp',
  'native/results_from_python.cpp',
  'native/results_to_python.cpp',
)
subdir('gst_npu')

devenv.prepend('PYTHONPATH', meson.current_build_dir())
