#pragma once

#include <cstddef>

#include "geometry.h"

namespace npu {

/// One of the eight ways to rotate or mirror a picture. The axes are swapped first.
struct Turn {
    bool swaps_axes = false;
    bool mirrors_x = false; ///< Left for right, in the result.
    bool mirrors_y = false;

    /// Where each cell of a turned grid lies in the original.
    struct Walk {
        ptrdiff_t start;
        ptrdiff_t step_x;
        ptrdiff_t step_y;

        ptrdiff_t index_of(int x, int y) const { return start + x * step_x + y * step_y; }
    };

    bool is_none() const { return !swaps_axes && !mirrors_x && !mirrors_y; }
    /// Whether clockwise becomes anticlockwise.
    bool is_reflection() const { return swaps_axes != (mirrors_x != mirrors_y); }

    Turn inverse() const;
    Turn then(const Turn& next) const;

    Size of(const Size& size) const { return swaps_axes ? Size{size.height, size.width} : size; }
    /// `picture` is the size before the turn.
    Point of(const Point& point, const Size& picture) const;
    Box of(const Box& box, const Size& picture) const;
    Rect of(const Rect& rect, const Size& picture) const;

    /// `stride` leads from one row of the original `grid` to the next.
    Walk walk(const Size& grid, ptrdiff_t stride) const;
};

inline bool operator==(const Turn& a, const Turn& b) {
    return a.swaps_axes == b.swaps_axes && a.mirrors_x == b.mirrors_x && a.mirrors_y == b.mirrors_y;
}

} // namespace npu
