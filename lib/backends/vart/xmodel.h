#pragma once

#include "model/backend.h"

namespace npu::xmodel {

/// Where an output of the model comes from.
struct Source {
    std::string buffer;   ///< The name of a runner's output.
    bool softmax = false; ///< The model ends with one, along the last axis.
};

/// What an .xmodel holds. It is read without XIR, which aborts on a bad file.
struct Contents {
    std::string path;
    Signature signature;
    std::vector<Source> sources; ///< One for each output.
    std::string target;          ///< Such as DPUCZDX8G_ISA1_B4096.
    uint64_t fingerprint = 0;
    /// The work that one DPU runner cannot do, in words. Empty if there is none.
    std::string beyond_the_dpu;
};

Contents read(const std::string& path);

/// One batch item of a tensor. `type` is an xir::DataType::Type, in a file and in memory alike.
TensorInfo item_of(std::string name, int type, int bits, Dims shape, int fix_point);

} // namespace npu::xmodel
