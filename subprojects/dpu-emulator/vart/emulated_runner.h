#pragma once

#include <vart/runner_ext.hpp>

namespace dpu_emulator {

/// Aborts as VART does without firmware or a core. While a result lives, the process holds VART's
/// lock, for which any other waits.
std::shared_ptr<void> open_device();

/// For a DPU subgraph or a whole graph. Like VART's own runner, it aborts on any fault.
std::unique_ptr<vart::RunnerExt> make_runner(const xir::Subgraph& subgraph, xir::Attrs* attributes);

} // namespace dpu_emulator
