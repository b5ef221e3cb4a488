#pragma once

#include <cmath>
#include <cstdint>

#include "npu/geometry.h"

namespace npu {

/// Which end of a box lies on the frame's edge along one axis, so that the object may go on there.
enum class Cut : uint8_t { Neither, Low, High };

/// A box as a model gave it.
struct Sighting {
    Sighting(const Box& box, const Size& frame)
        : box(box), cut_x(cut_of(box.x1, box.x2, frame.width)),
          cut_y(cut_of(box.y1, box.y2, frame.height)) {}

    bool is_cut() const { return cut_x != Cut::Neither || cut_y != Cut::Neither; }

    Box box;
    Cut cut_x;
    Cut cut_y;

private:
    static Cut cut_of(float low, float high, float length) {
        // Models end a box a little short of the edge.
        const float slack = 1 + length / 250;
        const bool is_low = std::abs(low) <= slack;
        const bool is_high = std::abs(high - length) <= slack;
        return is_low == is_high ? Cut::Neither : is_low ? Cut::Low : Cut::High;
    }
};

} // namespace npu
