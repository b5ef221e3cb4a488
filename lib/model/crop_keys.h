#pragma once

#include "base/keys.h"

// The settings that say how a second stage's model wants an object cut out.

namespace npu {

enum class Alignment { None, Face, Corners };

inline constexpr Choice<Alignment> kAlignments[] = {
    {"none", Alignment::None}, {"face", Alignment::Face}, {"corners", Alignment::Corners}};

/// How many keypoints an object needs for it.
inline size_t points_for(Alignment alignment) {
    return alignment == Alignment::Face ? 5 : alignment == Alignment::Corners ? 4 : 0;
}

inline constexpr Key kAlign =
    Key::choice("align", "none|face|corners",
                "Straightens an object's crop by its five face points, or by its four corners");
inline constexpr Key kContext = Key::number(
    "context", 0, 1, "", "Grows an object's crop by this fraction on each side, as in training");

} // namespace npu
