unit_tests += {'clips': {'sources': files('clips_test.cpp'), 'dependencies': clips_dep}}
