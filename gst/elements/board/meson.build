if get_option('vpss').allowed()
  plugin_sources += files('encoders.cpp', 'upload.cpp', 'video_mode.cpp', 'vo_sink.cpp',
    'vpss_src.cpp')
endif
