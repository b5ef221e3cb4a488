unit_tests += {
  'preprocess': {
    'sources': files(
      'padding_test.cpp',
      'placement_test.cpp',
      'preprocessor_test.cpp',
      'reference_test.cpp',
      'test_tensor.cpp',
      'warp_test.cpp',
    ),
    'dependencies': [hwy_dep],
  },
}
