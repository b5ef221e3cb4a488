#pragma once

#include <cstring>
#include <optional>

#include "media/input.h"

namespace npu {

/// An output, or a window of one, that has some values for each cell of a grid over the input.
struct PixelMap {
    TensorView tensor; ///< Its data begins at the window.
    Size size;
    int channels = 1;
    int64_t channel_stride = 0; ///< In bytes, as are the other two.
    int64_t row_stride = 0;
    int64_t column_stride = 0;

    /// Reads `tensor` as NCHW or NHWC, whichever gives a grid of the input's proportions. Where
    /// both do, it is like the input.
    static std::optional<PixelMap> of(const TensorView& tensor, const Size& input,
                                      bool input_has_channels_last);

    PixelMap window(const Rect& cells) const;
    int64_t offset(int x, int y) const { return y * row_stride + x * column_stride; }
    float at(int x, int y, int channel) const {
        return tensor.at_byte(offset(x, y) + channel * channel_stride);
    }
};

/// The bits of a float16 or a bfloat16, which are ordered without being converted.
struct HalfBits {
    int16_t bits;

    int16_t rank() const { return bits < 0 ? -(bits & INT16_MAX) : bits; }
    bool operator>(HalfBits other) const { return rank() > other.rank(); }
};

/// Calls `body` with a value of the C++ type that stores `type`.
template <typename Body>
void with_stored_type(DataType type, Body body) {
    switch (type) {
    case DataType::UInt8:
        return body(uint8_t{});
    case DataType::Int8:
        return body(int8_t{});
    case DataType::Int16:
        return body(int16_t{});
    case DataType::Int32:
        return body(int32_t{});
    case DataType::Int64:
        return body(int64_t{});
    case DataType::Float16:
    case DataType::BFloat16:
        return body(HalfBits{});
    case DataType::Float32:
        return body(float{});
    }
}

template <typename T>
T stored_at(const std::byte* element) {
    T value;
    std::memcpy(&value, element, sizeof value);
    return value;
}

} // namespace npu
