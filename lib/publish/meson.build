mosquitto_dep = dependency('libmosquitto', required: get_option('mqtt'), include_type: 'system')

npu_sources += files(
  'broker.cpp',
  'json_line.cpp',
  'line_file.cpp',
  'mqtt_publisher.cpp',
  'mqtt_session.cpp',
  'outbox.cpp',
  'publisher.cpp',
  'results_file.cpp')
npu_private_deps += json_dep

if mosquitto_dep.found()
  npu_modules += shared_module('mosquitto-session', 'mqtt_session_mosquitto.cpp',
    dependencies: [glib_dep, mosquitto_dep],
    install_dir: private_libdir / 'publish',
    kwargs: npu_module_options)
endif
