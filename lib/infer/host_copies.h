#pragma once

#include "base/recycler.h"
#include "npu/outputs.h"

namespace npu {

/// Recycled host memory for outputs whose request is needed back.
class HostCopies {
public:
    /// Points `outputs` at a copy of its tensors, and lets go of the originals.
    void take_over(Outputs& outputs);

private:
    struct Copy {
        std::vector<TensorInfo> infos;
        std::vector<std::vector<std::byte>> tensors;
    };

    std::shared_ptr<Recycler<Copy>> copies_ = std::make_shared<Recycler<Copy>>();
};

} // namespace npu
