command_sources += files(
  '../../../gst/base/video.cpp',
  'annotated_files.cpp',
  'media_pipeline.cpp',
  'picture_header.cpp',
  'picture_reader.cpp',
  'picture_writer.cpp',
)
command_deps += dependency('gstreamer-app-1.0', version: '>= 1.14', include_type: 'system')
