# One program per folder of lib/. Each folder's file adds its sources and extra dependencies.
unit_tests = {}

subdir('base')
subdir('model')
subdir('preprocess')
subdir('decoders')
subdir('cvi')
subdir('nnie')
subdir('draw')
subdir('publish')
subdir('track')
subdir('match')
subdir('clips')
subdir('vision')
subdir('infer')
if has_tools
  subdir('toolbox')
endif

foreach name, parts : unit_tests
  program = executable('test-' + name, parts['sources'],
    cpp_pch: parts['sources'].length() > 4 ? test_pch : [],
    dependencies: [gtest_dep, support_dep, parts.get('dependencies', [])],
    # Optimising test bodies would double the build time and test nothing more.
    override_options: ['optimization=0'])
  test(name, program, env: test_env, protocol: 'gtest', suite: 'unit', timeout: 600)
endforeach
