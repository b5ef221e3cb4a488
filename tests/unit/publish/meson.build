unit_tests += {
  'publish': {'sources': files('json_line_test.cpp', 'json_writer_test.cpp', 'line_file_test.cpp',
    'mqtt_test.cpp', 'publisher_test.cpp'), 'dependencies': [json_dep]},
}
