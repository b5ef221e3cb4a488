#pragma once

#include <algorithm>

#include "npu/geometry.h"

namespace npu {

inline Rect whole(const Size& size) {
    return {0, 0, size.width, size.height};
}

inline Point centre_of(const Box& box) {
    return {(box.x1 + box.x2) / 2, (box.y1 + box.y2) / 2};
}

inline Box box_of(const Size& size) {
    return {0, 0, static_cast<float>(size.width), static_cast<float>(size.height)};
}

inline Box widened(const Box& box, float by) {
    return {box.x1 - by, box.y1 - by, box.x2 + by, box.y2 + by};
}

inline Box around(const Box& a, const Box& b) {
    return {std::min(a.x1, b.x1), std::min(a.y1, b.y1), std::max(a.x2, b.x2), std::max(a.y2, b.y2)};
}

/// Empty if they do not overlap.
inline Box common_to(const Box& a, const Box& b) {
    return {std::max(a.x1, b.x1), std::max(a.y1, b.y1), std::min(a.x2, b.x2), std::min(a.y2, b.y2)};
}

inline float share_covered(const Box& box, const Box& by) {
    const Box common = common_to(box, by);
    return common.empty() ? 0 : common.width() / box.width() * (common.height() / box.height());
}

} // namespace npu
