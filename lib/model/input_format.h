#pragma once

#include <optional>

#include "model/input_keys.h"

// Finds the picture in the shape of an input tensor.

namespace npu {

inline constexpr int kMaxInputSide = 8192;

/// Goes by which axis has one or three channels.
std::optional<InputLayout> layout_of(const Dims& shape);

/// Nothing, if the shape is dynamic or not a picture's.
std::optional<Size> picture_size_in(const Dims& shape, std::optional<InputLayout> layout);

/// The shape of `input` with its dynamic sizes chosen. Throws if it is not a picture's.
Dims choose_input_shape(const TensorInfo& input, const Settings& stated);

InputFormat input_format_of(const TensorInfo& input, std::optional<InputLayout> layout);

} // namespace npu
