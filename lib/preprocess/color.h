#pragma once

#include <array>

#include "npu/image.h"

namespace npu {

/// An affine map between two ways to hold a colour in levels of 0..255.
struct ColorMatrix {
    using Color = std::array<double, 3>;

    std::array<Color, 3> gains{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}; ///< One row per result.
    Color offsets{};

    /// From the components of a frame to R, G, B.
    static ColorMatrix to_rgb(ColorModel model, const Colorimetry& colorimetry);
    /// From R, G, B to Y, U, V.
    static ColorMatrix to_yuv(const Colorimetry& colorimetry);

    ColorMatrix then(const ColorMatrix& next) const;
    ColorMatrix reordered(const std::array<int, 3>& results) const;
    Color operator()(const Color& color) const;
};

} // namespace npu
