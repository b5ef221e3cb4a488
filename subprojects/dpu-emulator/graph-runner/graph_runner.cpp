// A stand-in for the Vitis AI Library's GraphRunner, which no distribution packages.

#include <xir/graph/graph.hpp>

#include "vart/emulated_runner.h"

namespace vitis::ai {

class __attribute__((visibility("default"))) GraphRunner {
public:
    static std::unique_ptr<vart::RunnerExt> create_graph_runner(const xir::Graph* graph,
                                                                xir::Attrs* attributes);
};

std::unique_ptr<vart::RunnerExt> GraphRunner::create_graph_runner(const xir::Graph* graph,
                                                                  xir::Attrs* attributes) {
    // The real one also works on a copy, so that its caller never learns the core.
    return dpu_emulator::make_runner(*graph->get_root_subgraph(),
                                     xir::Attrs::clone(attributes).get());
}

} // namespace vitis::ai
