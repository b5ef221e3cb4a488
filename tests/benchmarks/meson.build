executable('npu-stream-bench',
  'stream_bench.cpp',
  objects: elements_test.extract_objects(element_rig),
  dependencies: [gtest_dep, support_dep, meta_dep],
  include_directories: '../elements',
  build_by_default: false)

# The baselines are OpenCV and libyuv, so the benchmarks need both.
yuv_dep = cpp.find_library('yuv', required: false)
if not opencv_dep.found() or not yuv_dep.found()
  subdir_done()
endif

bench_lib = static_library('bench', 'harness.cpp', 'opencv_sample.cpp', 'report.cpp', 'rounds.cpp',
  dependencies: [support_dep, opencv_dep, hwy_dep],
  build_by_default: false)

executable('npu-bench',
  'crowd_bench.cpp',
  'decode_bench.cpp',
  'main.cpp',
  'mask_bench.cpp',
  'overlay_bench.cpp',
  'plain_passes.cpp',
  'preprocess_baselines.cpp',
  'preprocess_bench.cpp',
  'raw_heads.cpp',
  'segmentation_bench.cpp',
  'stock_bench.cpp',
  'track_bench.cpp',
  'vision_bench.cpp',
  link_with: bench_lib,
  dependencies: [support_dep, opencv_dep, yuv_dep, hwy_dep],
  build_by_default: false)

executable('npu-pipeline-bench',
  'pipelines/canned_model.cpp',
  'pipelines/line.cpp',
  'pipelines/main.cpp',
  'pipelines/sample_loop.cpp',
  link_with: bench_lib,
  dependencies: [gtest_dep, support_dep, meta_dep, opencv_dep],
  build_by_default: false)
