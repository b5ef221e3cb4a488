microhttpd_dep = dependency('libmicrohttpd', version: '>= 0.9.71', include_type: 'system',
  required: get_option('http').disable_auto_if(not has_tools))

if microhttpd_dep.found()
  shared_module('http-server', 'http_server_microhttpd.cpp',
    dependencies: [glib_dep, microhttpd_dep],
    install_dir: private_libdir / 'serve',
    kwargs: npu_module_options)
endif
