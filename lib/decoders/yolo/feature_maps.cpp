#include "decoders/yolo/feature_maps.h"

#include <algorithm>

namespace npu::yolo {

namespace {

constexpr int kMaxAnchors = 9;

enum class Form {
    ChannelsFirst,
    ChannelsLast,
    FlatCells, ///< [anchors, channels, cells], for compilers that allow only four axes.
};

std::optional<int> stride_of_grid(const Size& input, int64_t rows, int64_t columns) {
    for (int stride = 4; stride <= 128; stride *= 2) {
        if (rows == cells_along(input.height, stride) &&
            columns == cells_along(input.width, stride))
            return stride;
    }
    return std::nullopt;
}

/// Splits the last axis into the rows and columns of the grid that has so many cells. A tensor that
/// is not of the flat form loses its shape.
TensorInfo unflattened(TensorInfo tensor, const Size& input) {
    Dims& shape = tensor.shape;
    const size_t rank = shape.size();
    const bool has_anchors = rank >= 3 && shape[rank - 3] > 1 && shape[rank - 3] <= kMaxAnchors;
    for (int stride = 4; has_anchors && stride <= 128; stride *= 2) {
        const int columns = cells_along(input.width, stride);
        if (shape.back() != int64_t{columns} * cells_along(input.height, stride))
            continue;
        shape.back() /= columns;
        shape.push_back(columns);
        tensor.strides.insert(tensor.strides.end() - 1, columns * tensor.strides.back());
        return tensor;
    }
    return {};
}

/// A level that holds just this output.
std::optional<Level> level_of(const ModelFacts& model, size_t output, Form form) {
    const TensorInfo tensor = form == Form::FlatCells
                                  ? unflattened(model.outputs[output], model.input_size)
                                  : model.outputs[output];
    const bool channels_last = form == Form::ChannelsLast;
    const size_t rank = tensor.shape.size();
    if (rank < 3 || rank > 5 || (rank == 5 && tensor.shape[0] != 1) || tensor.element_count() == 0)
        return std::nullopt;
    const size_t channel = channels_last ? rank - 1 : rank - 3;
    const size_t row = channels_last ? rank - 3 : rank - 2;
    const auto stride = stride_of_grid(model.input_size, tensor.shape[row], tensor.shape[row + 1]);
    if (!stride)
        return std::nullopt;

    FeatureMap map;
    map.field = {output,
                 static_cast<int>(tensor.shape[channel]),
                 0,
                 tensor.strides[channel],
                 tensor.strides[row],
                 tensor.strides[row + 1]};
    if (rank > 3) {
        map.anchors = tensor.shape[rank - 4];
        map.anchor_stride = tensor.strides[rank - 4];
    }
    return Level{*stride,
                 static_cast<int>(tensor.shape[row]),
                 static_cast<int>(tensor.shape[row + 1]),
                 {map}};
}

bool have_same_maps(const Level& a, const Level& b) {
    return std::equal(a.maps.begin(), a.maps.end(), b.maps.begin(), b.maps.end(),
                      [](const FeatureMap& x, const FeatureMap& y) {
                          return x.channels() == y.channels() && x.anchors == y.anchors;
                      });
}

std::optional<Pyramid> pyramid_as(const ModelFacts& model, Form form) {
    std::map<int, Level> by_stride;
    for (size_t output = 0; output < model.outputs.size(); ++output) {
        const auto level = level_of(model, output, form);
        if (!level)
            return std::nullopt;
        const auto [entry, is_new] = by_stride.emplace(level->stride, *level);
        if (!is_new)
            entry->second.maps.push_back(level->maps[0]);
    }

    Pyramid pyramid;
    auto& levels = pyramid.levels;
    for (auto& [stride, level] : by_stride) {
        std::stable_sort(
            level.maps.begin(), level.maps.end(),
            [](const FeatureMap& a, const FeatureMap& b) { return a.channels() < b.channels(); });
        levels.push_back(level);
    }
    if (levels.size() > 1 && levels[0].stride == 4 && levels[0].maps.size() == 1 &&
        !have_same_maps(levels[0], levels[1])) {
        pyramid.prototypes = {levels[0].maps[0].field, {levels[0].columns, levels[0].rows}};
        levels.erase(levels.begin());
    }
    const auto like_first = [&](const Level& level) { return have_same_maps(level, levels[0]); };
    if (levels.empty() || !std::all_of(levels.begin(), levels.end(), like_first))
        return std::nullopt;
    return pyramid;
}

} // namespace

std::optional<Pyramid> find_pyramid(const ModelFacts& model) {
    std::array forms{Form::ChannelsFirst, Form::ChannelsLast, Form::FlatCells};
    if (model.has_channels_last)
        std::swap(forms[0], forms[1]);
    for (const Form form : forms) {
        if (auto pyramid = pyramid_as(model, form))
            return pyramid;
    }
    return std::nullopt;
}

} // namespace npu::yolo
