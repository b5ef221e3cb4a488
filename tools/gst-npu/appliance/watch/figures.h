#pragma once

#include <array>
#include <cstdint>
#include <map>

#include "npu/results.h"

namespace npu::appliance {

/// What one pipeline has done since the service started.
struct Figures {
    using Time = std::chrono::nanoseconds;

    static constexpr std::array kLatencyLimitsMs{5, 10, 25, 50, 100, 250, 500, 1000, 2500};

    struct Stage {
        uint64_t runs = 0;
        uint64_t rests = 0; ///< Frames that npumotion spared it.
        uint64_t skips = 0; ///< Frames that got no results.
        uint64_t dropped_objects = 0;
        Time preprocess{};
        Time infer{};
        Time decode{};
    };

    void count(const std::vector<StageReport>& reports);
    void count_latency(Time latency);

    uint64_t frames = 0;
    uint64_t dropped_frames = 0;
    uint64_t reconnects = 0;
    uint64_t dropped_messages = 0;
    std::map<std::string, Stage> stages;

    /// How many frames took up to each limit, and then how many were timed at all.
    std::array<uint64_t, kLatencyLimitsMs.size() + 1> latencies{};
    Time total_latency{};
};

} // namespace npu::appliance
