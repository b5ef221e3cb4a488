#pragma once

#include "media/input.h"
#include "preprocess/color.h"

namespace npu {

/// Channels of an input tensor that share one grid of pixels. NV12 and NV21 tensors have two
/// surfaces, and all others one.
struct Surface {
    int channels = 3;
    ColorMatrix from_rgb; ///< Gives the level of each channel.
    std::array<float, 3> mean{0, 0, 0};
    std::array<float, 3> scale{1, 1, 1};
    DataType type = DataType::UInt8;
    Quantization quantization;

    int shift = 0;     ///< 1 for a grid of half the width and height.
    size_t offset = 0; ///< In bytes, as are the strides.
    size_t row_stride = 0;
    size_t pixel_stride = 0;
    size_t channel_stride = 0;

    static int count(const InputFormat& input);
    static Surface of(const InputFormat& input, const PixelSettings& settings, int index);

    bool is_packed() const { return pixel_stride > size_of(type); }
    size_t offset_of(int x, int y) const { return offset + y * row_stride + x * pixel_stride; }

    /// The pixels of this grid that touch a rectangle of the tensor.
    Rect cover(const Rect& rect) const;
    /// Normalises, quantises and writes one element.
    void store(int channel, float level, std::byte* out) const;
};

} // namespace npu
