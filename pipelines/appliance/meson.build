paths = {
  'bindir': get_option('prefix') / get_option('bindir'),
  'datadir': get_option('prefix') / data_dir,
  'sysconfdir': get_option('prefix') / get_option('sysconfdir'),
}

foreach name : ['cameras', 'display', 'headless', 'recording', 'rtsp', 'security', 'shop']
  configure_file(input: name + '.conf.in', output: '@BASENAME@', configuration: paths,
    install_dir: data_dir / 'examples')
endforeach

install_subdir('prometheus', install_dir: data_dir / 'examples')

if systemd_dep.found()
  configure_file(input: 'gst-npu@.service.in', output: 'gst-npu@.service', configuration: paths,
    install_dir: 'lib/systemd/system')
  if vart_found
    install_data('gst-npu-vart.conf', install_dir: 'lib/tmpfiles.d')
  endif
endif
