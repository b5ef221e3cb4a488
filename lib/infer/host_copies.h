#pragma once

#include <mutex>

#include "model/outputs.h"

namespace npu {

/// Recycled host memory for outputs whose request is needed back.
class HostCopies : public std::enable_shared_from_this<HostCopies> {
public:
    /// Points `outputs` at a copy of its tensors, and lets go of the originals.
    void take_over(Outputs& outputs);

private:
    struct Copy {
        std::vector<TensorInfo> infos;
        std::vector<std::vector<std::byte>> tensors;
    };

    std::shared_ptr<Copy> lend();

    std::mutex mutex_;
    std::vector<std::unique_ptr<Copy>> idle_;
};

} // namespace npu
