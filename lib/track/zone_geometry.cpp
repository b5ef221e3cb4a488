#include "track/zone_geometry.h"

#include <algorithm>
#include <cmath>

namespace npu {

namespace {

Point between(const Point& from, const Point& to) {
    return {to.x - from.x, to.y - from.y};
}

/// How far `point` is to the right of the line through `a` and `b`, times the line's length.
float offset_of(const Point& point, const Point& a, const Point& b) {
    const Point along = between(a, b);
    return along.x * (point.y - a.y) - along.y * (point.x - a.x);
}

float distance_to_segment(const Point& point, const Point& a, const Point& b) {
    const Point along = between(a, b);
    const Point to = between(a, point);
    const float length_squared = along.x * along.x + along.y * along.y;
    const float projected = std::clamp(to.x * along.x + to.y * along.y, 0.0F, length_squared);
    const float share = length_squared > 0 ? projected / length_squared : 0;
    return std::hypot(to.x - share * along.x, to.y - share * along.y);
}

} // namespace

Box bounds_of(const std::vector<Point>& points) {
    Box box{points[0].x, points[0].y, points[0].x, points[0].y};
    for (const auto& [x, y] : points)
        box = {std::min(box.x1, x), std::min(box.y1, y), std::max(box.x2, x), std::max(box.y2, y)};
    return box;
}

bool contains(const Box& box, const Point& point) {
    return point.x >= box.x1 && point.x <= box.x2 && point.y >= box.y1 && point.y <= box.y2;
}

bool contains(const std::vector<Point>& polygon, const Point& point) {
    bool is_inside = false;
    Point a = polygon.back();
    for (const Point& b : polygon) {
        if ((a.y > point.y) != (b.y > point.y) &&
            point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x))
            is_inside = !is_inside;
        a = b;
    }
    return is_inside;
}

float distance_to_edge(const std::vector<Point>& polygon, const Point& point) {
    float least = INFINITY;
    Point a = polygon.back();
    for (const Point& b : polygon) {
        least = std::min(least, distance_to_segment(point, a, b));
        a = b;
    }
    return least;
}

bool Crossing::step(const Point& a, const Point& b, const Point& from, const Point& to,
                    float margin) {
    const float offset = offset_of(to, a, b);
    const int side = offset > 0 ? 1 : -1;
    if (side_ == 0)
        side_ = offset_of(from, a, b) > 0 ? 1 : -1;
    if (side == side_)
        return false;
    if ((offset_of(from, a, b) > 0) != (offset > 0))
        passed_between_ = offset_of(a, from, to) * offset_of(b, from, to) <= 0;
    if (std::abs(offset) <= margin * std::hypot(b.x - a.x, b.y - a.y))
        return false;
    side_ = side;
    return passed_between_;
}

} // namespace npu
