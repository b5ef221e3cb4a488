systemd_dep = dependency('libsystemd', required: get_option('systemd'))

command_sources += files('run.cpp', 'service_manager.cpp')
toolbox_sources += files(
  'belongings.cpp',
  'config.cpp',
  'config_warnings.cpp',
  'connection.cpp',
  'counts.cpp',
  'couriers.cpp',
  'flow_meter.cpp',
  'log.cpp',
  'pipeline_config.cpp',
  'recording/clip_sink.cpp',
  'recording/recordings.cpp',
  'recording/ring.cpp',
  'recording/series.cpp',
  'recording/split_recorder.cpp',
  'rehearsal.cpp',
  'service.cpp',
  'setup.cpp',
  'source_watch.cpp',
  'storage/state_file.cpp',
  'storage/stored_forms.cpp',
  'supervisor.cpp',
  'topology.cpp',
  'trial.cpp',
  'unplugged_cameras.cpp',
  '../../../gst/base/lane_query.cpp',
  '../../../gst/base/pointer_query.cpp',
)
command_deps += [app_dep, systemd_dep]
if systemd_dep.found()
  command_args += '-DNPU_HAS_SYSTEMD'
endif
