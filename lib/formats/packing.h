#pragma once

#include <optional>
#include <string_view>

#include "media/input.h"

// Between tensors as accelerators pad them, and their elements alone in row-major order.

namespace npu {

std::string pack(const TensorView& tensor);

/// An input without its padding. NV12 and NV21 have the shape [1, height * 3/2, width].
TensorInfo packed_input(const TensorInfo& input, std::optional<InputLayout> layout);
std::string pack_input(const TensorView& input, std::optional<InputLayout> layout);
/// Throws, beginning with `origin`, unless `size` bytes are exactly one `packed` input.
void check_input_size(size_t size, const std::string& origin, const TensorInfo& packed);
/// Checks the size first.
void unpack_input(std::string_view bytes, const std::string& origin, const TensorInfo& input,
                  std::optional<InputLayout> layout, std::byte* out);

} // namespace npu
