#pragma once

#include <functional>
#include <vector>

namespace npu::bench {

/// Milliseconds.
struct Times {
    double cpu = 0; ///< Of all the process's threads.
    double wall = 0;
};

Times time_of(const std::function<void()>& work);

/// Runs each job in turn, round after round, and gives the medians for one of its `frames`.
std::vector<Times> time_in_rounds(int frames, const std::vector<std::function<void()>>& jobs);

} // namespace npu::bench
