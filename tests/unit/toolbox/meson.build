unit_tests += {'toolbox': {
  'sources': files('gate_test.cpp', 'launch_line_test.cpp', 'service_test.cpp', 'toolbox_test.cpp',
    'zone_edit_test.cpp'),
  'dependencies': declare_dependency(link_with: toolbox_lib, include_directories: command_includes,
    dependencies: app_dep),
}}
