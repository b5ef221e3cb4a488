npu_sources += files(
  'color.cpp',
  'encoding.cpp',
  'hardware_scaling.cpp',
  'likeness.cpp',
  'narrowed_rows.cpp',
  'padding.cpp',
  'pass.cpp',
  'placement.cpp',
  'preprocessor.cpp',
  'reference.cpp',
  'surface.cpp',
  'taps.cpp',
)

npu_hot_sources += files('kernels_scalar.cpp', 'kernels_vector.cpp', 'row_copy.cpp', 'warp.cpp')

if cpp.get_define('__ARM_NEON') != ''
  npu_hot_args += '-DNPU_NEON_SHORTCUT'
  npu_sources += files('byte_encoding.cpp')
  npu_hot_sources += files(
    'neon/any_ratio.cpp',
    'neon/shortcut.cpp',
    'neon/whole_ratios.cpp',
    'neon/writer.cpp')
elif cpp.sizeof('void*') == 8
  npu_hot_args += '-DNPU_WORD_SHORTCUT'
  npu_hot_sources += files('word_shortcut.cpp')
endif

# The rest of the library stays plain RV64GC, and chooses these at run time.
thead_args = ['-march=rv64gc_xtheadvector']
if (host_machine.cpu_family() == 'riscv64' and
    cpp.has_header_symbol('riscv_vector.h', 'vuint8m4_t', args: thead_args))
  npu_hot_args += '-DNPU_THEAD_KERNELS'
  npu_sources += files('byte_encoding.cpp')
  npu_hot_sources += files('thead/shortcut.cpp')
  npu_private_deps += declare_dependency(link_whole: static_library('thead-vectors',
    'thead/vectors.cpp',
    cpp_args: thead_args,
    include_directories: npu_includes,
    override_options: ['optimization=2']))
endif
