#include "decode/box_coding.h"

#include <algorithm>

namespace npu {

namespace {

constexpr int kMaxBins = 17;

Box around(float x, float y, float width, float height) {
    return {x - width / 2, y - height / 2, x + width / 2, y + height / 2};
}

/// With bins, the distance is the mean bin number under their softmax.
float distance_to_side(const Field& box, const Cell& cell, int side) {
    const int bins = box.channels / 4;
    if (bins == 1)
        return cell.value(box, side);

    std::array<float, kMaxBins> logits{};
    for (int bin = 0; bin < bins; ++bin)
        logits[bin] = cell.value(box, side * bins + bin);
    const float peak = *std::max_element(logits.begin(), logits.begin() + bins);
    float total = 0;
    float moment = 0;
    for (int bin = 0; bin < bins; ++bin) {
        const float weight = std::exp(logits[bin] - peak);
        total += weight;
        moment += weight * bin;
    }
    return moment / total;
}

Box from_distances(const Grid& grid, const Cell& cell) {
    const float x = cell.column() + 0.5F;
    const float y = cell.row() + 0.5F;
    const auto distance = [&](int side) { return distance_to_side(grid.box, cell, side); };
    return {(x - distance(0)) * grid.stride, (y - distance(1)) * grid.stride,
            (x + distance(2)) * grid.stride, (y + distance(3)) * grid.stride};
}

Box from_anchor(BoxCoding coding, const Grid& grid, const Cell& cell) {
    const auto centre = [&](int channel, int index) {
        const float offset = (sigmoid(cell.value(grid.box, channel)) - 0.5F) * grid.centre_scale;
        return (index + 0.5F + offset) * grid.stride;
    };
    const auto growth = [&](int channel) {
        const float raw = cell.value(grid.box, channel);
        return coding == BoxCoding::AnchorExp ? std::exp(raw) : std::pow(2 * sigmoid(raw), 2.0F);
    };
    return around(centre(0, cell.column()), centre(1, cell.row()), growth(2) * grid.anchor_width,
                  growth(3) * grid.anchor_height);
}

} // namespace

Box decode_box(const Head& head, const Grid& grid, const Cell& cell, const Size& input) {
    const auto value = [&](int channel) { return cell.value(grid.box, channel); };
    const Transform to_pixels =
        head.normalized_boxes ? Transform::between({0, 0, 1, 1}, {0, 0, input.width, input.height})
                              : Transform();
    switch (head.coding) {
    case BoxCoding::CentreSize:
        return to_pixels(around(value(0), value(1), value(2), value(3)));
    case BoxCoding::Corners:
        return to_pixels({value(0), value(1), value(2), value(3)});
    case BoxCoding::Distances:
        return from_distances(grid, cell);
    case BoxCoding::CellOffsets:
        return around((cell.column() + value(0)) * grid.stride,
                      (cell.row() + value(1)) * grid.stride, std::exp(value(2)) * grid.stride,
                      std::exp(value(3)) * grid.stride);
    case BoxCoding::AnchorExp:
    case BoxCoding::AnchorSquared:
        break;
    }
    return from_anchor(head.coding, grid, cell);
}

} // namespace npu
