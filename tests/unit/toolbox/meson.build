unit_tests += {'toolbox': {
  'sources': files('launch_line_test.cpp', 'service_test.cpp', 'toolbox_test.cpp'),
  'dependencies': declare_dependency(link_with: toolbox_lib, include_directories: command_includes,
    dependencies: app_dep),
}}
