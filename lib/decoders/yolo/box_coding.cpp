#include "decoders/yolo/box_coding.h"

#include <algorithm>
#include <cstring>

namespace npu::yolo {

namespace {

constexpr int kMaxBins = 17;
constexpr float kPi = 3.14159265F;

Box around(float x, float y, float width, float height) {
    return {x - width / 2, y - height / 2, x + width / 2, y + height / 2};
}

/// For each side, the mean bin number under the softmax of its bins. The four go in step, so that
/// none waits for its own sums.
template <typename Read, typename Weigh>
std::array<float, 4> expected_bins(int bins, Read read, Weigh weight_below_peak) {
    using Sides = std::array<decltype(read(0)), 4>;
    std::array<Sides, kMaxBins> values;
    Sides peaks = values[0] = {read(0), read(bins), read(2 * bins), read(3 * bins)};
    for (int bin = 1; bin < bins; ++bin) {
#pragma GCC unroll 4
        for (int side = 0; side < 4; ++side) {
            values[bin][side] = read(side * bins + bin);
            peaks[side] = std::max(peaks[side], values[bin][side]);
        }
    }

    using Floats = float __attribute__((vector_size(16)));
    Floats totals{};
    Floats moments{};
    for (int bin = 0; bin < bins; ++bin) {
        const auto weight = [&](int side) {
            return weight_below_peak(peaks[side] - values[bin][side]);
        };
        const Floats weights{weight(0), weight(1), weight(2), weight(3)};
        totals += weights;
        moments += weights * static_cast<float>(bin);
    }
    const Floats means = moments / totals;
    return {means[0], means[1], means[2], means[3]};
}

} // namespace

BoxDecoder::BoxDecoder(const Head& head, const std::vector<TensorInfo>& outputs)
    : coding_(head.coding), order_(head.box_order), has_logits_(head.scores == ScoreKind::Logits),
      oriented_(head.extras == Extras::Angle), yolo26_formulas_(head.yolo26_formulas) {
    if (head.normalized_boxes)
        to_pixels_ = Transform::between({0, 0, 1, 1}, {0, 0, head.input.width, head.input.height});

    for (const Grid& grid : head.grids) {
        const TensorInfo& tensor = outputs[grid.box.output];
        if (grid.box.channels == 4 || tensor.type != DataType::Int8)
            continue;
        BinWeights& weights = int8_weights_[grid.box.output];
        for (size_t steps = 0; steps < weights.size(); ++steps)
            weights[steps] = std::exp(-tensor.quantization.scale * steps);
    }
}

std::array<float, 4> BoxDecoder::distances_to_sides(const Field& box, const Cell& cell) const {
    const int bins = box.channels / 4;
    const auto value = [&](int channel) { return cell.value(box, channel); };
    if (bins == 1)
        return {value(0), value(1), value(2), value(3)};

    const std::byte* first = cell.address(box, 0);
    if (const auto weights = int8_weights_.find(box.output); weights != int8_weights_.end()) {
        return expected_bins(
            bins,
            [first, stride = static_cast<ptrdiff_t>(box.channel_stride)](int channel) {
                return ptrdiff_t{static_cast<int8_t>(first[channel * stride])};
            },
            [&](ptrdiff_t steps) { return weights->second[steps]; });
    }
    const auto weigh = [](float drop) { return std::exp(-drop); };
    if (cell.info(box).type != DataType::Float32)
        return expected_bins(bins, value, weigh);
    const auto stored = [&](int channel) {
        float real = 0;
        std::memcpy(&real, first + channel * box.channel_stride, sizeof real);
        return real;
    };
    return expected_bins(bins, stored, weigh);
}

Box BoxDecoder::from_distances(const Grid& grid, const Cell& cell) const {
    const float x = cell.column() + 0.5F;
    const float y = cell.row() + 0.5F;
    const auto [left, top, right, bottom] = distances_to_sides(grid.box, cell);
    return {(x - left) * grid.stride, (y - top) * grid.stride, (x + right) * grid.stride,
            (y + bottom) * grid.stride};
}

Box BoxDecoder::from_anchor(const Grid& grid, const Cell& cell) const {
    // A head that applies its scores' sigmoid applies the boxes' too.
    const auto squashed = [&](int channel) {
        const float value = cell.value(grid.box, channel);
        return has_logits_ ? sigmoid(value) : value;
    };
    const auto centre = [&](int channel, int index) {
        return (index + 0.5F + (squashed(channel) - 0.5F) * grid.centre_scale) * grid.stride;
    };
    const auto growth = [&](int channel) {
        return coding_ == BoxCoding::AnchorExp ? std::exp(cell.value(grid.box, channel))
                                               : std::pow(2 * squashed(channel), 2.0F);
    };
    return around(centre(0, cell.column()), centre(1, cell.row()), growth(2) * grid.anchor_width,
                  growth(3) * grid.anchor_height);
}

Box BoxDecoder::upright(const Grid& grid, const Cell& cell) const {
    const auto value = [&](int index) { return cell.value(grid.box, order_[index]); };
    switch (coding_) {
    case BoxCoding::CentreSize:
        return to_pixels_(around(value(0), value(1), value(2), value(3)));
    case BoxCoding::Corners:
        return to_pixels_({value(0), value(1), value(2), value(3)});
    case BoxCoding::CornerSize:
        return to_pixels_({value(0), value(1), value(0) + value(2), value(1) + value(3)});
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
    return from_anchor(grid, cell);
}

OrientedBox BoxDecoder::decode(const Grid& grid, const Cell& cell) const {
    const Box box = upright(grid, cell);
    if (!oriented_)
        return {box};
    const float stored = cell.value(grid.extras);
    if (coding_ != BoxCoding::Distances)
        return {box, stored};

    // The distances run along the turned axes, so the box swings about the cell's centre.
    const float angle = yolo26_formulas_ ? stored : (sigmoid(stored) - 0.25F) * kPi;
    const Point pivot{(cell.column() + 0.5F) * grid.stride, (cell.row() + 0.5F) * grid.stride};
    const float x = (box.x1 + box.x2) / 2 - pivot.x;
    const float y = (box.y1 + box.y2) / 2 - pivot.y;
    return {around(pivot.x + x * std::cos(angle) - y * std::sin(angle),
                   pivot.y + x * std::sin(angle) + y * std::cos(angle), box.width(), box.height()),
            angle};
}

} // namespace npu::yolo
