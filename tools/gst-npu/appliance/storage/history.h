#pragma once

#include <map>

#include "npu/events.h"

namespace npu::appliance {

/// A pipeline's counts by hour, and its latest events.
struct History {
    static constexpr int kHoursKept = 31 * 24;
    static constexpr size_t kEventsKept = 50;

    /// Into and out of a zone.
    using Passes = std::array<uint64_t, 2>;
    /// By the hours since 1970, in UTC.
    using Hours = std::map<int64_t, Passes>;

    void add(const Event& event, const std::string& pipeline);
    /// For a kept event that has been given files since.
    void amend(const Event& event, const std::string& pipeline);

    std::map<std::string, Hours> zones;
    std::map<uint64_t, std::string> events; ///< By id, each in a line as npupublish writes it.
};

} // namespace npu::appliance
