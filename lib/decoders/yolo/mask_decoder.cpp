#include "decoders/yolo/mask_decoder.h"

#include <algorithm>
#include <cstring>

namespace npu::yolo {

namespace {

const std::shared_ptr<const std::vector<std::string>>& mask_labels() {
    static const auto labels = std::make_shared<const std::vector<std::string>>(
        std::initializer_list<std::string>{"background", "object"});
    return labels;
}

/// Adds up the weighted channels of a run of cells. `read` takes an offset in bytes.
template <typename Read>
void add_channels(const Field& cells, int count, const float* weights, float* sums, Read read) {
    // Four at a time, so that the sums are loaded and stored less often.
    const int64_t step = cells.channel_stride;
    int channel = 0;
    for (; channel + 4 <= cells.channels; channel += 4) {
        const std::array<float, 4> w{weights[channel], weights[channel + 1], weights[channel + 2],
                                     weights[channel + 3]};
        const int64_t at = cells.offset + channel * step;
        for (int x = 0; x < count; ++x)
            sums[x] += (w[0] * read(at, x) + w[1] * read(at + step, x)) +
                       (w[2] * read(at + 2 * step, x) + w[3] * read(at + 3 * step, x));
    }
    for (; channel < cells.channels; ++channel) {
        for (int x = 0; x < count; ++x)
            sums[x] += weights[channel] * read(cells.offset + channel * step, x);
    }
}

/// Leaves out the tensor's scale, since only the sign of a sum matters.
template <typename Stored>
void add_stored(const TensorView& tensor, const Field& cells, int count, const float* weights,
                float* sums) {
    const auto reader = [data = tensor.data,
                         zero = tensor.info->quantization.zero_point](auto column_stride) {
        return [=](int64_t row, int x) {
            Stored value;
            std::memcpy(&value, data + row + x * column_stride, sizeof value);
            return static_cast<float>(value) - (std::is_integral_v<Stored> ? zero : 0);
        };
    };
    // A constant stride lets the compiler use vectors.
    using Adjacent = std::integral_constant<int64_t, sizeof(Stored)>;
    if (cells.column_stride == Adjacent())
        add_channels(cells, count, weights, sums, reader(Adjacent()));
    else
        add_channels(cells, count, weights, sums, reader(cells.column_stride));
}

void add_prototypes(const TensorView& tensor, const Field& cells, int count, const float* weights,
                    float* sums) {
    switch (tensor.info->type) {
    case DataType::Float32:
        return add_stored<float>(tensor, cells, count, weights, sums);
    case DataType::Int8:
        return add_stored<int8_t>(tensor, cells, count, weights, sums);
    case DataType::UInt8:
        return add_stored<uint8_t>(tensor, cells, count, weights, sums);
    case DataType::Int32:
        return add_stored<int32_t>(tensor, cells, count, weights, sums);
    default:
        return add_channels(cells, count, weights, sums, [&](int64_t row, int x) {
            return tensor.at_byte(row + x * cells.column_stride);
        });
    }
}

void threshold_between(const float* upper, const float* lower, float share, int count,
                       uint8_t* ids) {
    for (int x = 0; x < count; ++x)
        ids[x] = upper[x] * (1 - share) + lower[x] * share > 0;
}

/// So that a mask with a cell for each pixel needs no second resampling.
Box in_whole_pixels(const Box& box) {
    const Box rounded{std::round(box.x1), std::round(box.y1), std::round(box.x2),
                      std::round(box.y2)};
    if (!rounded.empty())
        return rounded;
    return {std::floor(box.x1), std::floor(box.y1), std::ceil(box.x2), std::ceil(box.y2)};
}

} // namespace

Size MaskDecoder::size_for(const Box& box, const Placement& placement) {
    const Transform to_input = Transform::between(placement.source, placement.target);
    const auto cells = [](float pixels, float scale) {
        return std::max<int>(std::lround(pixels * std::min(scale, 1.F)), 1);
    };
    const Box whole = in_whole_pixels(box);
    return {cells(whole.width(), to_input.scale_x), cells(whole.height(), to_input.scale_y)};
}

void MaskDecoder::place_taps(float from, float to, int count, int limit, std::vector<Tap>& taps) {
    const float pitch = (to - from) / count;
    taps.resize(count);
    for (int index = 0; index < count; ++index) {
        const float centre = std::clamp(from + (index + 0.5F) * pitch - 0.5F, 0.F, limit - 1.F);
        const int first = static_cast<int>(centre);
        taps[index] = {first, centre - first};
    }
}

void MaskDecoder::read_row(const Prototypes& prototypes, const Outputs& outputs, int row,
                           std::vector<float>& logits) {
    const auto& [field, size] = prototypes;
    const int left = columns_.front().first;
    const int end = columns_.back().first + 2;
    Field cells = field;
    cells.offset += std::min(row, size.height - 1) * field.row_stride + left * field.column_stride;

    // Past the last column, a tap finds a 0 and gives it no share.
    sums_.assign(end - left, 0);
    add_prototypes(outputs.tensors[field.output], cells, std::min(end, size.width) - left,
                   weights_.data(), sums_.data());

    logits.resize(columns_.size());
    std::transform(columns_.begin(), columns_.end(), logits.begin(), [&](const Tap& tap) {
        const float* pair = &sums_[tap.first - left];
        return pair[0] + (pair[1] - pair[0]) * tap.share_of_next;
    });
}

Segmentation MaskDecoder::decode(const Prototypes& prototypes, const Outputs& outputs,
                                 const Grid& grid, const Cell& cell, const Box& box) {
    weights_.resize(grid.extras.channels);
    for (int channel = 0; channel < grid.extras.channels; ++channel)
        weights_[channel] = cell.value(grid.extras, channel);

    const Size& input = outputs.input_size;
    const Size& planes = prototypes.size;
    const Transform to_planes =
        Transform::between(outputs.placement.source, outputs.placement.target)
            .then(Transform::between({0, 0, input.width, input.height},
                                     {0, 0, planes.width, planes.height}));
    const Box whole = in_whole_pixels(box);
    const Box under = to_planes(whole);
    const Size size = size_for(box, outputs.placement);
    place_taps(under.x1, under.x2, size.width, planes.width, columns_);
    place_taps(under.y1, under.y2, size.height, planes.height, rows_);

    auto map = std::make_shared<ClassMap>(
        ClassMap{size, std::vector<uint8_t>(size.width * size.height), mask_labels(), 0});
    uint8_t* ids = map->ids.data();
    int next_row = rows_.front().first;
    for (const Tap& tap : rows_) {
        for (next_row = std::max(next_row, tap.first); next_row <= tap.first + 1; ++next_row) {
            upper_.swap(lower_);
            read_row(prototypes, outputs, next_row, lower_);
        }
        threshold_between(upper_.data(), lower_.data(), tap.share_of_next, size.width, ids);
        ids += size.width;
    }
    return {std::move(map), whole};
}

} // namespace npu::yolo
