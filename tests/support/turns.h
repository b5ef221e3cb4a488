#pragma once

#include "npu/turn.h"

namespace npu::test {

struct NamedTurn {
    const char* tag; ///< GStreamer's image-orientation.
    Turn turn;
};

inline constexpr NamedTurn kTurns[] = {
    {"rotate-0", {false, false, false}},       {"rotate-90", {true, true, false}},
    {"rotate-180", {false, true, true}},       {"rotate-270", {true, false, true}},
    {"flip-rotate-0", {false, true, false}},   {"flip-rotate-90", {true, true, true}},
    {"flip-rotate-180", {false, false, true}}, {"flip-rotate-270", {true, false, false}},
};

} // namespace npu::test
