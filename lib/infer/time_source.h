#pragma once

#include <chrono>
#include <condition_variable>

namespace npu {

/// The scheduler's clock. Tests put one in its place that they step by hand.
class TimeSource {
public:
    using Clock = std::chrono::steady_clock;

    virtual ~TimeSource() = default;

    virtual Clock::time_point now() const { return Clock::now(); }
    /// It may return early, as any wait may.
    virtual void wait_until(std::condition_variable& condition, std::unique_lock<std::mutex>& lock,
                            Clock::time_point deadline) const {
        condition.wait_until(lock, deadline);
    }
};

} // namespace npu
