#pragma once

#include <map>
#include <mutex>

#include "npu/results.h"

namespace npu::appliance {

/// Counts the frames and the results at the end of one branch. Any thread may call it.
class FlowMeter {
public:
    void count(const Results& results);

    /// Whether each model has given new results since the last reset_progress().
    bool has_progressed() const;
    void reset_progress();

    /// Since the last call, such as "30.0 fps, 4.9 inferred".
    std::string take_rates();

private:
    mutable std::mutex mutex_;
    bool has_results_ = false;
    std::map<std::string, bool> stage_has_results_;

    int frames_ = 0;
    int inferred_frames_ = 0;
    std::chrono::steady_clock::time_point counted_since_ = std::chrono::steady_clock::now();
};

} // namespace npu::appliance
