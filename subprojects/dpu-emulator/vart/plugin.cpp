// What VART looks up in libvart-dpu-runner.so.

#include "emulated_runner.h"

extern "C" vart::Runner* create_runner_with_attrs(const xir::Subgraph* subgraph,
                                                  xir::Attrs* attributes) {
    return dpu_emulator::make_runner(*subgraph, attributes).release();
}

extern "C" vart::Runner* create_runner(const xir::Subgraph* subgraph) {
    return create_runner_with_attrs(subgraph, nullptr);
}
