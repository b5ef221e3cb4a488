if get_option('vpss').allowed()
  mpi = vpss_stand_in.get_variable('mpi')
  element_tests += files('vpss_test.cpp')
  element_test_modules += [mpi, board_modules]
  elements_env.set('GST_NPU_VPSS_STAND_IN', mpi.full_path())
endif
