#pragma once

#include <chrono>
#include <string>

namespace npu::cli {

/// A bar on standard error, if that is a terminal. It is erased when it goes out of scope.
class ProgressBar {
public:
    /// A `total` of 0 is unknown, and shows a count in place of the bar.
    explicit ProgressBar(std::string title, size_t total = 100);
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    /// Cheap: it redraws ten times a second at most.
    void advance(size_t steps = 1);
    /// For work that knows its share, from 0 to 1, rather than its steps. It never goes back.
    void reach(double share);

private:
    using Clock = std::chrono::steady_clock;

    void draw();

    std::string title_;
    size_t total_;
    size_t done_ = 0;
    Clock::time_point started_ = Clock::now();
    Clock::time_point drawn_;
};

/// Clears the line of the bar, if one shows. It returns with its next step.
void erase_progress_bar();

} // namespace npu::cli
