#pragma once

#include <chrono>
#include <map>
#include <mutex>

namespace npu::cli {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// Keeps durations to within one percent, in memory that does not grow with their number.
class Latencies {
public:
    void add(Seconds duration);
    void add(const Latencies& other);

    size_t count() const { return count_; }
    /// The least that `share` of them do not exceed. 1 gives the longest, exactly.
    Seconds percentile(double share) const;

private:
    std::map<int, size_t> bins_;
    size_t count_ = 0;
    Seconds longest_{};
};

/// Adds up the time in which each core of an accelerator has work. For any thread.
class Occupancy {
public:
    void begin_run(int core, Clock::time_point now);
    void end_run(int core, Clock::time_point now);

    /// Up to `now`, as the mean of the cores that have been used.
    Seconds busy_time(Clock::time_point now) const;

private:
    struct Core {
        int runs = 0;
        Clock::time_point since;
        Seconds busy{};
    };

    mutable std::mutex mutex_;
    std::map<int, Core> cores_;
};

} // namespace npu::cli
