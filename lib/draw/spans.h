#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "npu/geometry.h"

namespace npu::draw {

/// The pixels of a row from `left`, up to but without `right`.
struct Span {
    int left;
    int right;

    bool empty() const { return left >= right; }

    Span with(const Span& other) const {
        if (empty())
            return other;
        if (other.empty())
            return *this;
        return {std::min(left, other.left), std::max(right, other.right)};
    }
};

/// The pixels of a small shape, row by row.
struct Spans {
    /// The most pixels across, in either direction.
    static constexpr int kMostSide = 128;

    int top = 0;
    int count = 0;
    std::array<Span, kMostSide> rows;

    /// Takes the pixels whose centres a convex shape covers, in integers but for four divisions.
    /// Returns a rectangle around them, or nothing if the shape is too large or not within `area`.
    std::optional<Rect> cover(const Quad& corners, const Rect& area);
};

} // namespace npu::draw
