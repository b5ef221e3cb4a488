#include "bench/timing.h"

#include <algorithm>
#include <cmath>

namespace npu::cli {

namespace {

/// Each bin is about 1 % wider than the one before.
constexpr double kBinsPerFactorE = 100;
constexpr double kShortest = 1e-9;

} // namespace

void Latencies::add(Seconds duration) {
    ++bins_[std::lround(kBinsPerFactorE * std::log(std::max(duration.count(), kShortest)))];
    ++count_;
    longest_ = std::max(longest_, duration);
}

void Latencies::add(const Latencies& other) {
    for (const auto& [bin, count] : other.bins_)
        bins_[bin] += count;
    count_ += other.count_;
    longest_ = std::max(longest_, other.longest_);
}

Seconds Latencies::percentile(double share) const {
    size_t reached = 0;
    for (const auto& [bin, count] : bins_) {
        reached += count;
        if (reached >= share * count_ && reached < count_)
            return Seconds(std::exp(bin / kBinsPerFactorE));
    }
    return longest_;
}

void Occupancy::begin_run(int core, Clock::time_point now) {
    const std::lock_guard lock(mutex_);
    if (Core& state = cores_[core]; state.runs++ == 0)
        state.since = now;
}

void Occupancy::end_run(int core, Clock::time_point now) {
    const std::lock_guard lock(mutex_);
    if (Core& state = cores_[core]; --state.runs == 0)
        state.busy += now - state.since;
}

Seconds Occupancy::busy_time(Clock::time_point now) const {
    const std::lock_guard lock(mutex_);
    Seconds sum{};
    for (const auto& [number, core] : cores_)
        sum += core.busy + (core.runs > 0 ? now - core.since : Seconds());
    return sum / std::max<size_t>(cores_.size(), 1);
}

} // namespace npu::cli
