#pragma once

#include <algorithm>

#include <gmock/gmock.h>

#include "support/synthetic_model.h"

namespace npu::test {

inline void set_row(SyntheticModel::Tensor& tensor, int row, const std::vector<float>& values) {
    for (int field = 0; field < static_cast<int>(values.size()); ++field)
        tensor.set(tensor.info.shape.size() == 2 ? Dims{row, field} : Dims{0, row, field},
                   values[field]);
}

inline bool are_near(const Point& a, const Point& b, float pixels) {
    return std::hypot(a.x - b.x, a.y - b.y) <= pixels;
}

inline testing::Matcher<const Keypoint&> is_keypoint(Point at, float score) {
    return testing::Truly([=](const Keypoint& found) {
        return are_near(found.at, at, 0.01F) && std::abs(found.score - score) < 0.001F;
    });
}

inline testing::Matcher<const Object&> has_corners(Quad corners, float pixels = 0.01F) {
    return testing::Truly([=](const Object& found) {
        const auto near = [&](const Point& a, const Point& b) { return are_near(a, b, pixels); };
        return found.corners &&
               std::equal(corners.begin(), corners.end(), found.corners->begin(), near);
    });
}

inline int mask_cells_of(const Object& object) {
    const auto& ids = object.mask.value().map->ids;
    return std::count(ids.begin(), ids.end(), 1);
}

} // namespace npu::test
