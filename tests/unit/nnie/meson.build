if get_option('nnie').allowed()
  unit_tests += {'nnie': {'sources': files('wk_file_test.cpp') + nnie_file_sources}}
endif
