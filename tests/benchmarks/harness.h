#pragma once

#include <functional>
#include <string>
#include <vector>

#include "benchmarks/report.h"
#include "support/test_image.h"

namespace npu::bench {

inline constexpr Size kFrameSize{1920, 1080};

/// So many that successive calls never find their frame in the cache.
inline constexpr int kFrameCount = 16;

/// One way to do the work. It is given the number of the frame to do it on.
struct Contender {
    std::string name;
    std::function<void(int frame)> run;
    double at_least = 0; ///< The target for its time over ours, if there is one.
};

class Bench {
public:
    /// `frames_path` holds kFrameCount frames of kFrameSize, as raw RGB.
    explicit Bench(std::string frames_path) : frames_path_(std::move(frames_path)) {}

    /// The real frames in the given format, as limited-range BT.709.
    std::vector<test::TestImage> frames(PixelFormat format) const;

    /// Times all in interleaved rounds by the CPU clock, and prints the ratios.
    void compare(const std::string& title, const std::function<void(int frame)>& ours,
                 const std::vector<Contender>& baselines);

    Report& report() { return report_; }

private:
    std::string frames_path_;
    Report report_;
};

/// Defining one at namespace scope adds a group of comparisons to the program.
struct Group {
    Group(const char* name, void (*run)(Bench&));

    static std::vector<const Group*>& all();

    const char* name;
    void (*run)(Bench&);
};

} // namespace npu::bench
