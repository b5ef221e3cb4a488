pango_dep = dependency('pangocairo', required: get_option('pango'), include_type: 'system')

npu_sources += files('overlay.cpp')
npu_private_deps += pango_dep
