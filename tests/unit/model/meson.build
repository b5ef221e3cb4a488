unit_tests += {'model': {'sources': files('description_test.cpp', 'side_files_test.cpp',
  'vendor_files_test.cpp')}}
