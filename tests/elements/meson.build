elements_env = test_env
elements_env.set('GST_REGISTRY', meson.current_build_dir() / 'registry.bin')
# The tests load the plugin themselves: GStreamer's scanner cannot load a sanitised one.
elements_env.set('GST_PLUGIN_PATH', '')
elements_env.set('G_SLICE', 'always-malloc')
elements_env.set('UBSAN_OPTIONS', 'halt_on_error=1:print_stacktrace=1')

# GStreamer takes its pads' locks in both orders, and the stress test finds real deadlocks.
elements_env.set('TSAN_OPTIONS', 'ignore_noninstrumented_modules=1:detect_deadlocks=0')

element_tests = []
element_test_deps = [dependency('gstreamer-allocators-1.0'), dependency('gstreamer-check-1.0')]
element_test_modules = []
subdir('app')
subdir('camera')
subdir('interop')

element_rig = files('rig/pipeline.cpp', 'rig/scene.cpp', 'rig/scripted_model.cpp')
elements_test = executable('test-elements',
  element_rig,
  element_tests,
  'error_test.cpp',
  'harness_test.cpp',
  'interface_test.cpp',
  'live_test.cpp',
  'model_test.cpp',
  'orientation_test.cpp',
  'overlay_test.cpp',
  'picture_test.cpp',
  'reference_frames_test.cpp',
  'regions_test.cpp',
  'resource_test.cpp',
  'results_test.cpp',
  'scene_test.cpp',
  'scheduling_test.cpp',
  'stress_test.cpp',
  'topology_test.cpp',
  'rig/camera_buffer.cpp',
  'rig/glib_sync.cpp',
  'rig/heap.cpp',
  'rig/main.cpp',
  cpp_args: [
    '-DNPU_PLUGIN="@0@"'.format(plugin.full_path()),
    '-DNPU_INTERFACE="@0@"'.format(meson.current_source_dir() / 'interface'),
  ],
  cpp_pch: test_pch,
  dependencies: [gtest_dep, support_dep, meta_dep, element_test_deps],
  include_directories: '.',
  override_options: ['optimization=0'])

test('elements', elements_test,
  depends: [plugin, element_test_modules],
  env: elements_env,
  protocol: 'gtest',
  suite: 'elements',
  timeout: 600)
