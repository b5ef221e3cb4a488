#pragma once

#include <vart/runner_ext.hpp>

namespace dpu_emulator {

/// Aborts as VART does without firmware or a core.
void require_device();

/// For a DPU subgraph or a whole graph. Like VART's own runner, it aborts on any fault.
std::unique_ptr<vart::RunnerExt> make_runner(const xir::Subgraph& subgraph, xir::Attrs* attributes);

} // namespace dpu_emulator
