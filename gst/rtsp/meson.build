rtsp_server_dep = dependency('gstreamer-rtsp-server-1.0', version: '>= 1.18',
  required: get_option('rtsp').disable_auto_if(not has_tools), include_type: 'system')

if rtsp_server_dep.found()
  shared_module('rtsp-server', 'rtsp_server.cpp',
    include_directories: ['..', npu_includes],
    dependencies: [gst_deps[0], rtsp_server_dep, dependency('gstreamer-rtsp-1.0'),
                   dependency('gio-2.0'), dependency('threads')],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: private_libdir / 'rtsp')
endif
