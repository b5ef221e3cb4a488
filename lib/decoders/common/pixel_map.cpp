#include "decoders/common/pixel_map.h"

#include <algorithm>
#include <cstdlib>

namespace npu {

namespace {

/// Networks round each side on its own as they halve it, so the sides may be a cell apart.
bool covers(const Size& grid, const Size& input) {
    const int64_t skew = int64_t{grid.width} * input.height - int64_t{grid.height} * input.width;
    return grid.width > 1 && grid.height > 1 &&
           std::abs(skew) < std::max(input.width, input.height);
}

std::optional<PixelMap> read_as(const TensorView& tensor, const Size& input, bool channels_last) {
    Dims shape = tensor.info->shape;
    Dims strides = tensor.info->strides;
    while (shape.size() > 3 && shape[0] == 1) {
        shape.erase(shape.begin());
        strides.erase(strides.begin());
    }
    if (shape.size() == 2) {
        shape.insert(shape.begin(), 1);
        strides.insert(strides.begin(), 0);
    }
    if (shape.size() != 3 || tensor.info->element_count() == 0)
        return std::nullopt;

    const size_t channel = channels_last ? 2 : 0;
    const size_t row = channels_last ? 0 : 1;
    const Size size{static_cast<int>(shape[row + 1]), static_cast<int>(shape[row])};
    if (!covers(size, input))
        return std::nullopt;
    return PixelMap{tensor,           size,         static_cast<int>(shape[channel]),
                    strides[channel], strides[row], strides[row + 1]};
}

} // namespace

std::optional<PixelMap> PixelMap::of(const TensorView& tensor, const Size& input,
                                     bool input_has_channels_last) {
    const auto map = read_as(tensor, input, input_has_channels_last);
    return map ? map : read_as(tensor, input, !input_has_channels_last);
}

PixelMap PixelMap::window(const Rect& cells) const {
    PixelMap part = *this;
    part.tensor.data += offset(cells.x, cells.y);
    part.size = cells.size();
    return part;
}

} // namespace npu
