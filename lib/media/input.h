#pragma once

#include <array>
#include <tuple>

#include "npu/outputs.h"

namespace npu {

enum class InputLayout {
    Planar, ///< NCHW.
    Packed, ///< NHWC.
    NV12,   ///< Raw limited-range BT.601 bytes, which the accelerator converts itself.
    NV21,
};

/// How a model's picture lies in its input tensor.
struct InputFormat {
    Size size;
    int channels = 3; ///< 3, or 1 for grey.
    InputLayout layout = InputLayout::Planar;
    DataType type = DataType::Float32;
    Quantization quantization;
    size_t row_stride = 0;   ///< Bytes.
    size_t plane_stride = 0; ///< Bytes from one channel to the next, or from luma to chroma.
};

enum class ColorOrder { Rgb, Bgr };

enum class ResizeMode {
    Letterbox,        ///< Centred; the size is rounded, and an odd pixel pads right or bottom.
    DarknetLetterbox, ///< Centred; the size is truncated.
    TopLeft,          ///< YOLOX's letterbox: in the corner, the size truncated.
    Stretch,
    Crop, ///< Fills the input with the middle of the frame.
};

/// What a model was trained to see: value = (pixel - mean) * scale, with pixels in 0..255.
struct PixelSettings {
    ColorOrder color_order = ColorOrder::Rgb;
    std::array<float, 3> mean{0, 0, 0}; ///< In the model's channel order, as is `scale`.
    std::array<float, 3> scale{1, 1, 1};
    ResizeMode resize = ResizeMode::Letterbox;
    int pad_value = 114; ///< A grey pixel, normalised like any other.
};

inline bool operator==(const InputFormat& a, const InputFormat& b) {
    const auto fields = [](const InputFormat& f) {
        return std::tie(f.size, f.channels, f.layout, f.type, f.quantization.scale,
                        f.quantization.zero_point, f.row_stride, f.plane_stride);
    };
    return fields(a) == fields(b);
}

inline bool operator==(const PixelSettings& a, const PixelSettings& b) {
    const auto fields = [](const PixelSettings& s) {
        return std::tie(s.color_order, s.mean, s.scale, s.resize, s.pad_value);
    };
    return fields(a) == fields(b);
}

} // namespace npu
