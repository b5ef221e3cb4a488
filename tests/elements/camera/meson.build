if get_option('vpss').allowed()
  element_tests += files('vpss_test.cpp')
  element_test_modules += [hisilicon_stand_in.get_variable('libraries'), board_modules]
  elements_env.prepend('LD_LIBRARY_PATH', hisilicon_stand_in.get_variable('folder'))
  elements_env.set('GST_NPU_BOARD_LEDGER', meson.current_build_dir() / 'ledger')
endif
