#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "geometry.h"

namespace npu {

/// An area or a crossing line, with its counts as of one frame, or a region to ignore.
struct Zone {
    enum class Kind { Area, Line, Ignored };

    std::string name;
    Kind kind = Kind::Area;
    std::vector<Point> points; ///< In pixels of the visible picture.
    int inside = 0;            ///< Objects in an area now.
    uint64_t in = 0;           ///< Entries into an area, or crossings of a line inwards, so far.
    uint64_t out = 0;
};

struct Event {
    enum class Kind {
        Enter,
        Leave,
        Cross,
        Loiter,
        Covered, ///< This and those below are about the camera, and use none of the other fields.
        Blinded,
        Frozen,
        Restored,
    };

    Kind kind = Kind::Enter;
    std::string zone{};
    uint64_t track_id = 0;
    int class_id = 0;
    std::string label{};
    bool inwards = false;             ///< Of Cross.
    std::chrono::nanoseconds dwell{}; ///< Of Leave and Loiter.
    uint64_t id = 0; ///< Rises from each event to the next, and differs from those of other runs.

    /// The names of its files in the folder of npuclips, if it has any.
    std::string snapshot{};
    std::string clip{};
};

/// Where a frame stands among an element's events. Only publishers look inside.
struct EventMark;

} // namespace npu
