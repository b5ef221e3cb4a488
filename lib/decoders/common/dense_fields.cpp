// Finds a dense head's fields in a model's outputs.

#include <algorithm>

#include "decoders/common/dense_head.h"
#include "decoders/common/shapes.h"

namespace npu::dense {

namespace {

/// The axes that are longer than 1, with their steps.
struct Axes {
    explicit Axes(const TensorInfo& tensor) {
        for (size_t axis = 0; axis < tensor.shape.size() && !tensor.is_dynamic(); ++axis) {
            if (tensor.shape[axis] != 1) {
                sizes.push_back(tensor.shape[axis]);
                steps.push_back(tensor.strides[axis]);
            }
        }
    }

    Dims sizes;
    Dims steps;
};

/// A table with a row for each anchor. Only a joined one may be flat.
std::optional<Field> as_table(const TensorInfo& tensor, int64_t rows, int count, bool may_be_flat) {
    const auto [sizes, steps] = Axes(tensor);
    if (sizes.size() == 2 && sizes[0] == rows && (count == 0 || sizes[1] == count))
        return Field{0, static_cast<int>(sizes[1]), 0, 0, 0, steps[0], steps[1]};
    if (sizes.size() != 1 || sizes[0] % rows != 0)
        return std::nullopt;
    const auto found = static_cast<int>(sizes[0] / rows);
    if ((count != 0 && found != count) || (found > 1 && !may_be_flat))
        return std::nullopt;
    return Field{0, found, 0, 0, 0, found * steps[0], steps[0]};
}

Field rows_of(Field table, const Level& level) {
    table.column_step = table.anchor_step * static_cast<int64_t>(level.anchors.size());
    table.row_step = table.column_step * level.grid.width;
    return table;
}

std::optional<Field> as_map(const TensorInfo& tensor, const Level& level, int count,
                            bool has_channels_last) {
    const Dims& shape = tensor.shape;
    const size_t channel = has_channels_last ? 3 : 1;
    const size_t row = has_channels_last ? 1 : 2;
    const auto anchors = static_cast<int64_t>(level.anchors.size());
    if (shape.size() != 4 || shape[0] != 1 || shape[row] != level.grid.height ||
        shape[row + 1] != level.grid.width || shape[channel] <= 0 || shape[channel] % anchors != 0)
        return std::nullopt;
    const auto found = static_cast<int>(shape[channel] / anchors);
    const Dims& steps = tensor.strides;
    if (count != 0 && found != count)
        return std::nullopt;
    return Field{0, found, 0, steps[row], steps[row + 1], found * steps[channel], steps[channel]};
}

bool is_called(const TensorInfo& tensor, std::string_view word) {
    return lower_case(tensor.name).find(word) != std::string::npos;
}

} // namespace

Level level_for(const Size& input, int stride, float offset, std::vector<Point> anchors) {
    const auto step = static_cast<float>(stride);
    return {{cells_along(input.width, stride), cells_along(input.height, stride)},
            {step, step},
            {offset * step, offset * step},
            std::move(anchors)};
}

std::optional<Field> Fields::take(const Level& level, int count, std::string_view word) {
    for (size_t index = 0; index < is_taken_.size(); ++index) {
        const TensorInfo& tensor = model_->outputs[index];
        if (is_taken_[index] || !is_called(tensor, word))
            continue;
        auto field = as_map(tensor, level, count, model_->has_channels_last);
        field = field ? field : as_map(tensor, level, count, !model_->has_channels_last);
        if (const auto table = as_table(tensor, level.size(), count, false); table && !field)
            field = rows_of(*table, level);
        if (field) {
            is_taken_[field->output = index] = true;
            return field;
        }
    }
    return std::nullopt;
}

std::vector<Field> Fields::take_joined(const std::vector<Level>& levels, int count,
                                       std::string_view word) {
    int64_t rows = 0;
    for (const Level& level : levels)
        rows += level.size();
    std::vector<Field> fields;
    for (size_t index = 0; index < is_taken_.size() && fields.empty(); ++index) {
        const TensorInfo& tensor = model_->outputs[index];
        auto table = as_table(tensor, rows, count, true);
        if (is_taken_[index] || !table || !is_called(tensor, word))
            continue;
        is_taken_[table->output = index] = true;
        for (const Level& level : levels) {
            fields.push_back(rows_of(*table, level));
            table->start += level.size() * table->anchor_step;
        }
    }
    return fields;
}

bool Fields::are_all_taken() const {
    return std::find(is_taken_.begin(), is_taken_.end(), false) == is_taken_.end();
}

} // namespace npu::dense
