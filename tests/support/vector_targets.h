#pragma once

#include <cstdint>
#include <vector>

#include <hwy/targets.h>

namespace npu::test {

/// The instruction sets whose kernels run here.
inline std::vector<int64_t> vector_targets() {
    const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
    // A Highway that was built for an older processor does not detect the one that we compile for.
    return targets.empty() ? std::vector<int64_t>{HWY_STATIC_TARGET} : targets;
}

} // namespace npu::test
