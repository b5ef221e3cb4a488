# It needs no GoogleTest, which an archive's sysroot lacks.
subdir('benchmarks/boards')

gtest_dep = dependency('gmock_main', required: tests_option, include_type: 'system')
if not gtest_dep.found()
  subdir_done()
endif

test_pch = meson.current_source_dir() / 'pch/googletest.h'
test_env = environment()
test_env.set('GST_NPU_SOURCE_DIR', meson.project_source_root())
test_env.set('LSAN_OPTIONS', 'suppressions=' + meson.current_source_dir() / 'lsan.supp')

subdir('support')
subdir('unit')
subdir('elements')
subdir('rigs')
subdir('benchmarks')
if (has_tools and opencv_dep.found() and get_option('cvi').allowed() and
    get_option('dnndk').allowed() and get_option('nnie').allowed())
  subdir('fuzz')
endif
