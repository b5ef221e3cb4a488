#pragma once

#include <atomic>
#include <chrono>

namespace npu {

/// The latency to announce for a stage: above the usual time, and changed seldom, because each
/// change makes a pipeline's sinks jump. One thread updates it, and any may read it.
class LatencyEstimate {
public:
    using Duration = std::chrono::steady_clock::duration;

    Duration announced() const { return announced_; }

    /// True if announced() has changed.
    bool update(Duration measured) {
        // The usual time rises at once and falls slowly, so it follows a batch's longest wait.
        usual_ = measured > usual_ ? measured : usual_ - (usual_ - measured) / 32;
        if (usual_ <= announced() && usual_ * 3 >= announced())
            return false;
        announced_ = usual_ * 3 / 2;
        return true;
    }

private:
    Duration usual_{};
    std::atomic<Duration> announced_{Duration::zero()};
};

} // namespace npu
