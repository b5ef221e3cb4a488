#pragma once

#include "draw/note.h"
#include "npu/results.h"

namespace npu {

/// Measures the frame rate and each stage's times, as means over about a second.
class SpeedMeter {
public:
    using Clock = std::chrono::steady_clock;

    /// Counts a frame. The notes are valid until the next call.
    const std::vector<draw::Note>& count(const std::vector<StageReport>& stages,
                                         Clock::time_point now);

private:
    struct Stage {
        std::string name;
        int runs = 0;
        std::array<std::chrono::nanoseconds, 3> sums{};
        std::string times; ///< Outlasts a period with no run.
    };

    void write_notes(std::chrono::duration<double> period);

    std::optional<Clock::time_point> start_;
    int frames_ = 0;
    std::vector<Stage> stages_;
    std::vector<std::string> names_; ///< Of the notes.
    std::vector<draw::Note> notes_;
};

} // namespace npu
