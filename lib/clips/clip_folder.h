#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace npu {

/// The folder of npuclips. It touches only files with names of its own kind.
struct ClipFolder {
    /// Such as "20261231-045702-123456.jpg": the event's time in UTC, to the microsecond.
    static std::string name_for(uint64_t event_id, std::string_view extension);
    /// True only of a bare name, and so never of a path that leads elsewhere.
    static bool is_own(const std::string& name);

    std::string path_of(const std::string& name) const { return path + '/' + name; }

    /// Throws if it cannot be made or written to.
    void make() const;
    /// Removes the files that are too old, and then the oldest until `wanted` more bytes fit. It
    /// spares the one that is being written. Returns the bytes that are left for new ones.
    int64_t make_room(int64_t wanted, const std::string& spared) const;

    std::string path;
    int64_t max_bytes = 0;
    std::chrono::seconds max_age{}; ///< Zero for any.
};

} // namespace npu
