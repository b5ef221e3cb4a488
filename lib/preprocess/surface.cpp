#include "preprocess/surface.h"

namespace npu {

namespace {

bool is_yuv(const InputFormat& input) {
    return input.layout == InputLayout::NV12 || input.layout == InputLayout::NV21;
}

Surface luma_surface(const InputFormat& input) {
    Surface surface;
    surface.channels = 1;
    surface.from_rgb = ColorMatrix::to_yuv(kBt601);
    surface.row_stride = input.row_stride;
    surface.pixel_stride = 1;
    return surface;
}

Surface chroma_surface(const InputFormat& input) {
    const int u_first = input.layout == InputLayout::NV12;
    Surface surface;
    surface.channels = 2;
    surface.from_rgb = ColorMatrix::to_yuv(kBt601).reordered({2 - u_first, 1 + u_first, 0});
    surface.shift = 1;
    surface.offset = input.plane_stride;
    surface.row_stride = input.row_stride;
    surface.pixel_stride = 2;
    surface.channel_stride = 1;
    return surface;
}

Surface normalized_surface(const InputFormat& input, const PixelSettings& settings) {
    Surface surface;
    surface.channels = input.channels;
    if (input.channels == 1)
        surface.from_rgb = ColorMatrix::to_yuv({kBt601.kr, kBt601.kb, true});
    else if (settings.color_order == ColorOrder::Bgr)
        surface.from_rgb = ColorMatrix{}.reordered({2, 1, 0});
    surface.mean = settings.mean;
    surface.scale = settings.scale;
    surface.type = input.type;
    surface.quantization = input.quantization;

    const size_t element = size_of(input.type);
    const bool planar = input.layout == InputLayout::Planar;
    surface.row_stride = input.row_stride;
    surface.pixel_stride = planar ? element : element * input.channels;
    surface.channel_stride = planar ? input.plane_stride : element;
    return surface;
}

} // namespace

int Surface::count(const InputFormat& input) {
    return is_yuv(input) ? 2 : 1;
}

Surface Surface::of(const InputFormat& input, const PixelSettings& settings, int index) {
    if (!is_yuv(input))
        return normalized_surface(input, settings);
    return index == 0 ? luma_surface(input) : chroma_surface(input);
}

Rect Surface::cover(const Rect& rect) const {
    const auto round_up = [&](int edge) { return (edge + (1 << shift) - 1) >> shift; };
    const int x = rect.x >> shift;
    const int y = rect.y >> shift;
    return {x, y, round_up(rect.x + rect.width) - x, round_up(rect.y + rect.height) - y};
}

void Surface::store(int channel, float level, std::byte* out) const {
    store_value((level - mean[channel]) * scale[channel], type, quantization, out);
}

} // namespace npu
