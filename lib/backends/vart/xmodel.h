#pragma once

#include "backends/vart/ending.h"
#include "model/backend.h"

namespace npu::xmodel {

/// What an .xmodel holds. It is read without XIR, which aborts on a bad file.
struct Contents {
    std::string path;
    Signature signature;
    std::vector<Ending> endings; ///< One for each output.
    size_t input_count = 1;      ///< A subgraph may have more. The signature has the first.
    std::string dpu_part;        ///< The name of the subgraph for the runner.
    std::string target;          ///< Such as DPUCZDX8G_ISA1_B4096.
    uint64_t fingerprint = 0;
    bool has_machine_code = false;
    /// The work that one DPU runner cannot do, in words. Empty if there is none.
    std::string beyond_the_dpu;
};

/// Of the whole model, or of one DPU subgraph by its index in xdputil's list.
Contents read(const std::string& path, std::optional<int> subgraph = {});

} // namespace npu::xmodel
