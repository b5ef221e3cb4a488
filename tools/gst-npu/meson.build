# A subcommand lists itself, so a folder only adds its sources and what they need.
command_sources = files(
  'cli/folders.cpp',
  'cli/main.cpp',
  'cli/model_options.cpp',
  'cli/object_pairs.cpp',
  'cli/options.cpp',
  'cli/output_files.cpp',
)
command_deps = []
command_args = ['-DNPU_VERSION="@0@"'.format(meson.project_version())]
command_includes = include_directories('.')
# Sources that no pixel or tensor passes through. Optimising them more only costs build time.
toolbox_sources = files('cli/output.cpp', 'cli/progress.cpp', 'cli/subgraph.cpp')
toolbox_deps = []

subdir('appliance')
subdir('bench')
subdir('compare')
subdir('detect')
subdir('devices')
subdir('diagnose')
subdir('dump')
subdir('eval')
subdir('gallery')
subdir('inspect')
subdir('media')
subdir('settings')
subdir('view')

toolbox_lib = static_library('toolbox', toolbox_sources, page_source,
  cpp_args: [
    command_args,
    '-DNPU_DATA_DIR="@0@"'.format(get_option('prefix') / get_option('datadir') / 'gst-npu'),
    '-DNPU_CONFIG_DIR="@0@"'.format(get_option('prefix') / get_option('sysconfdir') / 'gst-npu'),
  ],
  cpp_pch: gst_pch,
  dependencies: [meta_dep, dump_dep, json_dep, command_deps, toolbox_deps],
  override_options: get_option('optimization') == 's' ? [] : ['optimization=1'])

# Until it is installed, the command finds the bundled model through this link.
run_command('ln', '-fsn', meson.project_source_root() / 'pipelines',
  meson.current_build_dir() / 'bundled', check: true)

# Outside /usr, the loader may not know the folder of the C++ API.
command_rpath = [private_libdir]
if get_option('prefix') != '/usr'
  command_rpath += fs.parent(private_libdir)
endif

command = executable('gst-npu', command_sources,
  cpp_args: command_args,
  cpp_pch: gst_pch,
  dependencies: [meta_dep, dump_dep, json_dep, command_deps],
  link_whole: toolbox_lib,
  install: true,
  install_rpath: ':'.join(command_rpath))

install_man('man/gst-npu.1')

devenv.prepend('PATH', meson.current_build_dir())
