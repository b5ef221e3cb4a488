python_sources = [
  '__init__.py',
  '_decoders.py',
  '_errors.py',
  '_gst_npu.pyi',
  '_images.py',
  '_network.py',
  '_onnxruntime.py',
  '_pipeline.py',
  '_results.py',
  '_settings.py',
  '_tensors.py',
  'py.typed',
]
python.install_sources(python_sources, subdir: 'gst_npu', pure: false)

# With these links beside the extension, the build folder holds a whole package.
foreach name : python_sources
  run_command('ln', '-fsn', meson.current_source_dir() / name, meson.current_build_dir() / name,
    check: true)
endforeach

python.extension_module('_gst_npu', native_sources,
  cpp_args: '-DNPU_VERSION="@0@"'.format(meson.project_version()),
  cpp_pch: '../pch/binding.h',
  include_directories: '..',
  dependencies: [app_dep, python_dep, pybind11_dep, cpp.find_library('dl', required: false)],
  gnu_symbol_visibility: 'hidden',
  # No pixel passes through this code, so optimising it more only costs build time.
  override_options: ['optimization=1'],
  install: true,
  install_rpath: get_option('wheel') ? '' : private_rpath + ':' + fs.parent(private_libdir),
  subdir: 'gst_npu')
