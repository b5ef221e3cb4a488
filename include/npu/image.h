#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "geometry.h"

namespace npu {

/// Named as in GStreamer.
enum class PixelFormat {
    NV12,
    NV21,
    I420,
    YV12,
    YUY2,
    UYVY,
    NV16,
    Y42B,
    Y444,
    GRAY8,
    RGB,
    BGR,
    RGBx,
    BGRx,
    xRGB,
    xBGR,
    RGBA,
    BGRA,
    ARGB,
    ABGR,
    I420_10LE,
    P010_10LE,
};

/// Sample (x, y) of a component starts at byte `offset + (x >> shift_x) * step` of row
/// `y >> shift_y`.
struct Component {
    int plane = 0;
    int offset = 0;
    int step = 1;
    int shift_x = 0;
    int shift_y = 0;
};

enum class ColorModel { Yuv, Rgb, Gray };

struct FormatInfo {
    PixelFormat format;
    const char* name;
    ColorModel model;
    int plane_count;
    std::array<Component, 3> components; ///< Y, U, V or R, G, B; grey has its one three times.
    int alpha_offset = -1;               ///< Within a packed pixel; negative without alpha.
    int depth = 8;                       ///< Bits. Deeper samples are little-endian 16-bit words.
    int unused_low_bits = 0;             ///< Of such a word.

    bool is_deep() const { return depth > 8; }
};

const std::array<FormatInfo, 22>& pixel_formats();
const FormatInfo& info_of(PixelFormat format);

/// How a YUV frame encodes colour. RGB and grey frames always span 0..255.
struct Colorimetry {
    float kr = 0.299F; ///< The matrix, as the weights of red and blue in luma.
    float kb = 0.114F;
    bool full_range = false;
};

inline constexpr Colorimetry kBt601{};
inline constexpr Colorimetry kBt709{0.2126F, 0.0722F, false};

bool operator==(const Colorimetry& a, const Colorimetry& b);

struct Plane {
    uint8_t* data = nullptr;
    ptrdiff_t stride = 0;
};

/// A borrowed video frame.
struct Image {
    PixelFormat format = PixelFormat::RGB;
    Size size; ///< Of the stored pixels.
    std::array<Plane, 3> planes;
    Colorimetry colorimetry;

    uint8_t* sample(const Component& component, int x, int y) const {
        const Plane& plane = planes[component.plane];
        return plane.data + (y >> component.shift_y) * plane.stride + component.offset +
               (x >> component.shift_x) * component.step;
    }
};

} // namespace npu
