# In order of preference. Each folder sets `extensions` and `built`, and adds its module.
backends = ['onnxruntime', 'opencv', 'cvi', 'vart', 'dnndk', 'nnie', 'replay']

backend_modules = []
backend_options = {
  'gnu_symbol_visibility': 'hidden',
  'install': true,
  'install_rpath': private_rpath,
}

subdir('onnx')
subdir('dpu')

rows = []
foreach name : backends
  subdir(name)
  rows += '{"@0@", "@1@", @2@},'.format(name, extensions, built)
  summary(name, built, bool_yn: true, section: 'Backends')
endforeach

configure_file(input: 'modules.inc.in', output: 'modules.inc',
  configuration: {'ROWS': '\n'.join(rows)})
