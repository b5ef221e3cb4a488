unit_tests += {
  'track': {
    'sources': files('appearance_test.cpp', 'scenes_test.cpp', 'track_test.cpp',
      'zone_change_test.cpp', 'zones_test.cpp'),
  },
}
