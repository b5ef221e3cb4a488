foreach name : ['catalogue.ini', 'imagenet.txt']
  configure_file(input: name, output: name, copy: true, install_dir: private_libdir / 'model/stock')
endforeach
