#pragma once

#include <vector>

#include "npu/geometry.h"

namespace npu {

/// Around one or more points.
Box bounds_of(const std::vector<Point>& points);

bool contains(const Box& box, const Point& point);
/// By the even-odd rule, so the polygon may be concave or cross itself.
bool contains(const std::vector<Point>& polygon, const Point& point);
float distance_to_edge(const std::vector<Point>& polygon, const Point& point);

/// Watches one moving point for crossings of one line.
class Crossing {
public:
    /// Whether the point, having passed between `a` and `b`, gets further than `margin` beyond the
    /// line with this step.
    bool step(const Point& a, const Point& b, const Point& from, const Point& to, float margin);
    /// As seen on the screen, going from `a` to `b`.
    bool is_on_the_right() const { return side_ > 0; }

private:
    int side_ = 0;
    bool passed_between_ = false;
};

} // namespace npu
