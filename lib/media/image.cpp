#include "npu/image.h"

namespace npu {

namespace {

using Format = PixelFormat;

constexpr FormatInfo yuv(Format format, const char* name, int planes, Component y, Component u,
                         Component v) {
    return {format, name, ColorModel::Yuv, planes, {y, u, v}};
}

constexpr FormatInfo rgb(Format format, const char* name, int step, int r, int g, int b,
                         int alpha = -1) {
    return {format, name, ColorModel::Rgb, 1, {{{0, r, step}, {0, g, step}, {0, b, step}}}, alpha};
}

constexpr FormatInfo ten_bits(FormatInfo format, int unused_low_bits) {
    format.depth = 10;
    format.unused_low_bits = unused_low_bits;
    return format;
}

constexpr std::array<FormatInfo, 22> kInEnumOrder{
    yuv(Format::NV12, "NV12", 2, {}, {1, 0, 2, 1, 1}, {1, 1, 2, 1, 1}),
    yuv(Format::NV21, "NV21", 2, {}, {1, 1, 2, 1, 1}, {1, 0, 2, 1, 1}),
    yuv(Format::I420, "I420", 3, {}, {1, 0, 1, 1, 1}, {2, 0, 1, 1, 1}),
    yuv(Format::YV12, "YV12", 3, {}, {2, 0, 1, 1, 1}, {1, 0, 1, 1, 1}),
    yuv(Format::YUY2, "YUY2", 1, {0, 0, 2}, {0, 1, 4, 1, 0}, {0, 3, 4, 1, 0}),
    yuv(Format::UYVY, "UYVY", 1, {0, 1, 2}, {0, 0, 4, 1, 0}, {0, 2, 4, 1, 0}),
    yuv(Format::NV16, "NV16", 2, {}, {1, 0, 2, 1, 0}, {1, 1, 2, 1, 0}),
    yuv(Format::Y42B, "Y42B", 3, {}, {1, 0, 1, 1, 0}, {2, 0, 1, 1, 0}),
    yuv(Format::Y444, "Y444", 3, {}, {1}, {2}),
    FormatInfo{Format::GRAY8, "GRAY8", ColorModel::Gray, 1, {}},
    rgb(Format::RGB, "RGB", 3, 0, 1, 2),
    rgb(Format::BGR, "BGR", 3, 2, 1, 0),
    rgb(Format::RGBx, "RGBx", 4, 0, 1, 2),
    rgb(Format::BGRx, "BGRx", 4, 2, 1, 0),
    rgb(Format::xRGB, "xRGB", 4, 1, 2, 3),
    rgb(Format::xBGR, "xBGR", 4, 3, 2, 1),
    rgb(Format::RGBA, "RGBA", 4, 0, 1, 2, 3),
    rgb(Format::BGRA, "BGRA", 4, 2, 1, 0, 3),
    rgb(Format::ARGB, "ARGB", 4, 1, 2, 3, 0),
    rgb(Format::ABGR, "ABGR", 4, 3, 2, 1, 0),
    ten_bits(yuv(Format::I420_10LE, "I420_10LE", 3, {0, 0, 2}, {1, 0, 2, 1, 1}, {2, 0, 2, 1, 1}),
             0),
    ten_bits(yuv(Format::P010_10LE, "P010_10LE", 2, {0, 0, 2}, {1, 0, 4, 1, 1}, {1, 2, 4, 1, 1}),
             6),
};

} // namespace

const std::array<FormatInfo, 22>& pixel_formats() {
    return kInEnumOrder;
}

const FormatInfo& info_of(PixelFormat format) {
    return kInEnumOrder[static_cast<int>(format)];
}

bool operator==(const Colorimetry& a, const Colorimetry& b) {
    return a.kr == b.kr && a.kb == b.kb && a.full_range == b.full_range;
}

} // namespace npu
