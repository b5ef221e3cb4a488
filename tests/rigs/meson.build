# Small programs that the pipeline tests drive.
executable('run-tensors', 'run_tensors.cpp', dependencies: npu_dep)
executable('track-detections', 'track_detections.cpp', dependencies: npu_dep)
executable('load-network', 'load_network.cpp', dependencies: network_dep)
shared_library('stalling-backend', 'stalling_backend.cpp', dependencies: npu_dep)
shared_module('faulty-decoder', 'faulty_decoder.cpp', dependencies: network_dep)
shared_module('onnxruntime-witness', 'onnxruntime_witness.cpp')

if vart_found
  executable('vart-client', 'vart_client.cpp', dependencies: vart_deps)
endif

executable('run-helper', 'run_helper.cpp', dependencies: npu_dep, link_with: dpu_lib)
if opencv_dep.found() and cpp.has_header('opencv2/core/parallel/parallel_backend.hpp',
  dependencies: opencv_dep)
  executable('resize-opencv-pool', 'resize_opencv_pool.cpp', dependencies: [npu_dep, opencv_dep])
endif
shared_module('replayed-cviruntime', 'replayed_cviruntime.cpp', include_directories: npu_includes)
# Sophgo's simulator is for x86-64 only.
if get_option('cvi').allowed() and host_machine.cpu_family() == 'x86_64'
  shared_module('ion-stand-in', 'ion_stand_in.cpp')
  shared_module('lean-cviruntime', 'lean_cviruntime.cpp')
endif
# The guest that it runs in is x86-64.
if has_tools and drm_dep.found() and host_machine.cpu_family() == 'x86_64'
  shared_module('drm-stand-in', 'drm_stand_in.cpp',
    dependencies: drm_dep.partial_dependency(compile_args: true, includes: true))
endif
