#include "decoders/yolo/keypoints.h"

#include <algorithm>

namespace npu::yolo {

namespace {

/// Some exports normalise their boxes, and leave their keypoints in pixels.
bool has_pixels(const KeypointShape& shape, const Grid& grid, const Cell& cell) {
    constexpr float kLargestFraction = 4;
    for (int first = 0; first < shape.channels(); first += shape.values) {
        const float reach =
            std::max(cell.value(grid.extras, first), cell.value(grid.extras, first + 1));
        if (std::isfinite(reach) && reach > kLargestFraction)
            return true;
    }
    return false;
}

/// From a cell's stored x and y to pixels of the input.
Transform to_input(const Head& head, const Grid& grid, const Cell& cell) {
    const Size& input = head.input;
    if (head.coding != BoxCoding::Distances)
        return head.normalized_boxes && !has_pixels(head.keypoints, grid, cell)
                   ? Transform::between({0, 0, 1, 1}, {0, 0, input.width, input.height})
                   : Transform();

    const float stride = grid.stride;
    const float gain = head.yolo26_formulas ? 1 : 2;
    const float origin = head.yolo26_formulas ? 0.5F : 0;
    return {gain * stride, gain * stride, (cell.column() + origin) * stride,
            (cell.row() + origin) * stride};
}

} // namespace

std::vector<Keypoint> decode_keypoints(const Head& head, const Outputs& outputs, const Grid& grid,
                                       const Cell& cell) {
    const Rect& source = outputs.placement.source;
    const Transform to_picture =
        to_input(head, grid, cell).then(Transform::between(outputs.placement.target, source));

    std::vector<Keypoint> keypoints(head.keypoints.count);
    int first = 0;
    for (Keypoint& keypoint : keypoints) {
        const auto value = [&](int channel) { return cell.value(grid.extras, first + channel); };
        Point at = to_picture.of({value(0), value(1)});
        float score = 1;
        if (head.keypoints.values == 3)
            score = head.coding == BoxCoding::Distances ? sigmoid(value(2)) : value(2);
        if (!std::isfinite(at.x + at.y + score)) {
            at = {};
            score = 0;
        }
        keypoint = {{std::clamp<float>(at.x, source.x, source.x + source.width),
                     std::clamp<float>(at.y, source.y, source.y + source.height)},
                    std::clamp(score, 0.F, 1.F)};
        first += head.keypoints.values;
    }
    return keypoints;
}

} // namespace npu::yolo
