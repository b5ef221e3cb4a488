pango_dep = dependency('pangocairo', required: get_option('pango'), include_type: 'system')

npu_sources += files(
  'crowding.cpp',
  'damage.cpp',
  'held_results.cpp',
  'histogram_plot.cpp',
  'label_cache.cpp',
  'overlay.cpp',
  'pixelate.cpp',
  'privacy.cpp',
  'sheet.cpp',
  'speed_meter.cpp',
  'tab_layout.cpp',
  'tab_space.cpp',
  'tabs.cpp',
  'tint.cpp',
  'typesetter.cpp')
npu_hot_sources += files(
  'canvas.cpp',
  'color.cpp',
  'paint.cpp',
  'paint_text.cpp',
  'shapes.cpp',
  'spans.cpp')

if pango_dep.found()
  npu_modules += shared_module('pango-typesetter', 'typesetter_pango.cpp',
    dependencies: pango_dep,
    install_dir: private_libdir / 'draw',
    kwargs: npu_module_options)
endif
