#include "npu/outputs.h"

#include <algorithm>

namespace npu {

Point Outputs::to_frame(const Point& point) const {
    const auto& [source, target, turn] = placement;
    const Size seen = turn.of(source.size());
    const Point upright = Transform::between(target, {0, 0, seen.width, seen.height}).of(point);
    const Point stored = turn.inverse().of(upright, seen);
    return {source.x + stored.x, source.y + stored.y};
}

Box Outputs::to_frame(const Box& box) const {
    Point first = to_frame(Point{box.x1, box.y1});
    Point last = to_frame(Point{box.x2, box.y2});
    const Turn back = placement.turn.inverse();
    if (back.mirrors_x)
        std::swap(first.x, last.x);
    if (back.mirrors_y)
        std::swap(first.y, last.y);
    return {first.x, first.y, last.x, last.y};
}

} // namespace npu
