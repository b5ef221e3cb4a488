#include "draw/spans.h"

#include <cmath>
#include <cstdint>

namespace npu::draw {

namespace {

constexpr int kFractionBits = 16;
constexpr int kOne = 1 << kFractionBits;

/// A corner in fixed point, from the centre of a pixel near the shape.
struct Corner {
    int32_t x;
    int32_t y;
};

/// The first pixel whose centre is at or after `at`.
int pixel_from(int32_t at) {
    return (at + kOne - 1) >> kFractionBits;
}

/// Sets one side of each row that the edge crosses on its way down.
[[gnu::always_inline]] inline void walk(Corner from, Corner to, int left, Span* rows,
                                        int Span::*side) {
    const int first = pixel_from(from.y);
    const int end = pixel_from(to.y);
    if (first == end)
        return;
    const float slope = static_cast<float>(to.x - from.x) / static_cast<float>(to.y - from.y);
    // From the frame's edge, and ready to be rounded as pixel_from() does.
    uint32_t x = static_cast<uint32_t>(left) * kOne + (kOne - 1) + from.x +
                 static_cast<int32_t>(slope * static_cast<float>(first * kOne - from.y));
    // An edge within one row may have any slope.
    const auto step = static_cast<int32_t>(end - first > 1 ? slope * kOne : 0);
    for (int y = first; y < end; ++y, x += step)
        rows[y].*side = x >> kFractionBits;
}

} // namespace

std::optional<Rect> Spans::cover(const Quad& corners, const Rect& area) {
    const Point& any = corners[0];
    if (!(any.x >= area.x && any.y >= area.y && any.x <= area.x + area.width &&
          any.y <= area.y + area.height))
        return std::nullopt;
    const int origin_x = any.x;
    const int origin_y = any.y;

    std::array<Corner, 4> fixed;
    Corner least{INT32_MAX, INT32_MAX};
    Corner most{INT32_MIN, INT32_MIN};
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
        const float x = corners[i].x - (origin_x + 0.5F);
        const float y = corners[i].y - (origin_y + 0.5F);
        if (!(std::abs(x) + std::abs(y) < kMostSide))
            return std::nullopt;
        fixed[i] = {static_cast<int32_t>(x * kOne), static_cast<int32_t>(y * kOne)};
        least = {std::min(least.x, fixed[i].x), std::min(least.y, fixed[i].y)};
        most = {std::max(most.x, fixed[i].x), std::max(most.y, fixed[i].y)};
    }

    // A pixel to spare on either side takes in what the steps along an edge round off.
    const int first_row = pixel_from(least.y);
    top = origin_y + first_row;
    count = pixel_from(most.y) - first_row;
    const int left = origin_x + pixel_from(least.x) - 1;
    const int right = origin_x + pixel_from(most.x) + 1;
    if (count > kMostSide || right >= kOne || left < area.x || top < area.y ||
        right > area.x + area.width || top + count > area.y + area.height)
        return std::nullopt;

    for (Corner& corner : fixed)
        corner.y -= first_row * kOne;
    const auto& [a, b, c, d] = fixed;
    const bool is_clockwise = int64_t{c.x - a.x} * (d.y - b.y) > int64_t{c.y - a.y} * (d.x - b.x);
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
        const Corner from = fixed[i];
        const Corner to = fixed[(i + 1) % 4];
        const bool falls = from.y < to.y;
        walk(falls ? from : to, falls ? to : from, origin_x, rows.data(),
             falls == is_clockwise ? &Span::right : &Span::left);
    }
    return Rect{left, top, right - left, count};
}

} // namespace npu::draw
