if get_option('cvi').allowed()
  unit_tests += {'cvi': {'sources': files('cvi_test.cpp')}}
endif
