#include "npu/geometry.h"

#include <algorithm>
#include <ostream>

namespace npu {

Transform Transform::between(const Rect& from, const Rect& to) {
    const float scale_x = static_cast<float>(to.width) / from.width;
    const float scale_y = static_cast<float>(to.height) / from.height;
    return {scale_x, scale_y, to.x - from.x * scale_x, to.y - from.y * scale_y};
}

Transform Transform::then(const Transform& next) const {
    return {scale_x * next.scale_x, scale_y * next.scale_y, shift_x * next.scale_x + next.shift_x,
            shift_y * next.scale_y + next.shift_y};
}

Box Transform::operator()(const Box& box) const {
    return {box.x1 * scale_x + shift_x, box.y1 * scale_y + shift_y, box.x2 * scale_x + shift_x,
            box.y2 * scale_y + shift_y};
}

bool operator==(const Size& a, const Size& b) {
    return a.width == b.width && a.height == b.height;
}

bool operator==(const Rect& a, const Rect& b) {
    return a.x == b.x && a.y == b.y && a.size() == b.size();
}

std::ostream& operator<<(std::ostream& out, const Size& size) {
    return out << size.width << 'x' << size.height;
}

std::ostream& operator<<(std::ostream& out, const Rect& rect) {
    return out << rect.size() << " at " << rect.x << ',' << rect.y;
}

Rect intersect(const Rect& a, const Rect& b) {
    const int x = std::max(a.x, b.x);
    const int y = std::max(a.y, b.y);
    return {x, y, std::max(0, std::min(a.x + a.width, b.x + b.width) - x),
            std::max(0, std::min(a.y + a.height, b.y + b.height) - y)};
}

Box clip(const Box& box, const Rect& bounds) {
    const auto x = [&](float v) { return std::clamp<float>(v, bounds.x, bounds.x + bounds.width); };
    const auto y = [&](float v) {
        return std::clamp<float>(v, bounds.y, bounds.y + bounds.height);
    };
    return {x(box.x1), y(box.y1), x(box.x2), y(box.y2)};
}

float iou(const Box& a, const Box& b) {
    const Box common{std::max(a.x1, b.x1), std::max(a.y1, b.y1), std::min(a.x2, b.x2),
                     std::min(a.y2, b.y2)};
    if (common.empty())
        return 0;
    const float shared = common.width() * common.height();
    return shared / (a.width() * a.height() + b.width() * b.height() - shared);
}

} // namespace npu
