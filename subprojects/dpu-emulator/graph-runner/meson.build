shared_library('vitis_ai_library-graph_runner', 'graph_runner.cpp', dependencies: runner_dep)
