# Both programs borrow the product's object files, so nothing is compiled twice.
backend_readers = {
  'cvi-backend': ['container.cpp', 'flatbuffer.cpp', 'program.cpp'],
  'nnie-backend': nnie_file_sources,
  'opencv-backend': ['network_files.cpp'],
}
command_readers = [
  'coco_dataset', 'coco_records', 'config', 'data_yaml', 'folders', 'layer', 'layer_graph', 'log',
  'media_pipeline', 'output', 'picture_header', 'picture_reader', 'pipeline_config', 'progress',
  'text_dumps', 'xmodel_graph', 'xmodel_json', 'yolo_dataset',
]
library_folders = [
  'base', 'common', 'decoders', 'formats', 'match', 'media', 'model', 'results',
] + decoders
library_files = [
  'broker', 'color_ranges', 'placement', 'regions', 'stage', 'timeline', 'zone_counter', 'zone_file',
  'zone_geometry',
]

readers = [dnndk_lib.extract_objects('elf_file.cpp', 'kernel.cpp')]
foreach library : [dump_lib, onnx_file_lib, xmodel_file_lib]
  readers += library.extract_all_objects(recursive: false)
endforeach
foreach module : backend_modules
  if module.name() in backend_readers
    readers += module.extract_objects(backend_readers[module.name()])
  endif
endforeach
foreach owner : [[command, command_sources], [toolbox_lib, toolbox_sources]]
  foreach source : owner[1]
    if fs.stem(source) in command_readers
      readers += owner[0].extract_objects(source)
    endif
  endforeach
endforeach
library_part = []
foreach owner : [[npu_lib, npu_sources], [npu_hot_lib, npu_hot_sources]]
  foreach source : owner[1]
    if fs.name(fs.parent(source)) in library_folders or fs.stem(source) in library_files
      library_part += owner[0].extract_objects(source)
    endif
  endforeach
endforeach

fuzz_sources = files('binary_files.cpp', 'decoders.cpp', 'invariants.cpp', 'target.cpp',
  'text_files.cpp')
fuzz_includes = [command_includes, include_directories('..')]
fuzz_deps = [glib_dep, gst_deps, hwy_dep, json_dep, opencv_dep]

program = executable('test-fuzz', 'findings_test.cpp', 'properties_test.cpp', fuzz_sources,
  objects: readers,
  include_directories: fuzz_includes,
  dependencies: [gtest_dep, support_dep, fuzz_deps, app_dep, command_deps],
  override_options: ['optimization=0'])
test('fuzz', program, env: test_env, protocol: 'gtest', suite: 'fuzz', timeout: 600)

# For ./run fuzz, which builds with Clang. The linker drops what no target reaches.
headers_only = []
foreach library : [app_dep, gtest_dep]
  headers_only += library.partial_dependency(compile_args: true, includes: true)
endforeach
executable('npu-fuzz', 'libfuzzer.cpp', 'protobuf_mutator.cpp', fuzz_sources,
  objects: [readers, library_part],
  include_directories: fuzz_includes,
  dependencies: [fuzz_deps, headers_only],
  link_args: ['-fsanitize=fuzzer', '-fuse-ld=lld', '-Wl,--gc-sections'],
  build_by_default: false)
