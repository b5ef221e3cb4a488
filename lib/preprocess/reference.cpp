#include "preprocess/reference.h"

#include <algorithm>
#include <cmath>

#include "media/deep_samples.h"

namespace npu {

namespace {

using Rgb = std::array<double, 3>;

/// Interpolates at a point of the frame, repeating the edge samples of `crop`.
double sample(const Image& image, const Component& component, const Rect& crop, double x,
              double y) {
    const int step_x = 1 << component.shift_x;
    const int step_y = 1 << component.shift_y;
    const auto at = [&](int column, int row) {
        return level_at(image, component,
                        std::clamp(column * step_x, crop.x, crop.x + crop.width - 1),
                        std::clamp(row * step_y, crop.y, crop.y + crop.height - 1));
    };
    const double column = x / step_x - 0.5;
    const double row = y / step_y - 0.5;
    const int left = std::floor(column);
    const int top = std::floor(row);
    const auto along = [&](int line) {
        return at(left, line) + (at(left + 1, line) - at(left, line)) * (column - left);
    };
    return along(top) + (along(top + 1) - along(top)) * (row - top);
}

/// The colour at a point of the tensor. YUV can encode colours beyond 0..255.
Rgb color_at(const Image& image, const Placement& placement, double x, double y) {
    const auto& [source, target, turn] = placement;
    const double across = (x - target.x) / target.width;
    const double down = (y - target.y) / target.height;
    double share_x = turn.mirrors_x ? 1 - across : across;
    double share_y = turn.mirrors_y ? 1 - down : down;
    if (turn.swaps_axes)
        std::swap(share_x, share_y);

    const FormatInfo& info = info_of(image.format);
    Rgb stored;
    for (int index = 0; index < 3; ++index)
        stored[index] =
            sample(image, info.components[index], source, source.x + share_x * source.width,
                   source.y + share_y * source.height);
    if (info.model != ColorModel::Yuv)
        return stored;

    const auto [kr, kb, full_range] = image.colorimetry;
    const double luma = full_range ? stored[0] : (stored[0] - 16) * 255 / 219;
    const double chroma_gain = full_range ? 1 : 255.0 / 224;
    const double blue = luma + (stored[1] - 128) * chroma_gain * (2 - 2.0 * kb);
    const double red = luma + (stored[2] - 128) * chroma_gain * (2 - 2.0 * kr);
    return {red, (luma - kr * red - kb * blue) / (1.0 - kr - kb), blue};
}

double luma_of(const Rgb& rgb) {
    return 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2];
}

void write_normalized(const Image& image, const Placement& placement, const PixelSettings& settings,
                      const InputFormat& input, std::byte* tensor) {
    const size_t element = size_of(input.type);
    const bool planar = input.layout == InputLayout::Planar;
    const size_t pixel_stride = planar ? element : element * input.channels;
    const size_t channel_stride = planar ? input.plane_stride : element;

    const Rect& target = placement.target;
    for (int y = target.y; y < target.y + target.height; ++y) {
        for (int x = target.x; x < target.x + target.width; ++x) {
            Rgb color = color_at(image, placement, x + 0.5, y + 0.5);
            if (input.channels == 1)
                color[0] = luma_of(color);
            else if (settings.color_order == ColorOrder::Bgr)
                std::swap(color[0], color[2]);

            for (int c = 0; c < input.channels; ++c) {
                const float level = std::clamp(color[c], 0.0, 255.0);
                store_value((level - settings.mean[c]) * settings.scale[c], input.type,
                            input.quantization,
                            tensor + y * input.row_stride + x * pixel_stride + c * channel_stride);
            }
        }
    }
}

void write_yuv(const Image& image, const Placement& placement, const InputFormat& input,
               std::byte* tensor) {
    const auto store = [](double level, std::byte* out) {
        store_value(level, DataType::UInt8, {}, out);
    };
    const int u_index = input.layout == InputLayout::NV12 ? 0 : 1;

    const Rect& target = placement.target;
    for (int y = target.y; y < target.y + target.height; ++y) {
        for (int x = target.x; x < target.x + target.width; ++x) {
            const double luma = luma_of(color_at(image, placement, x + 0.5, y + 0.5));
            store(16 + luma * 219 / 255, tensor + y * input.row_stride + x);

            // A chroma pair lies in the middle of the four pixels that share it.
            const Rgb shared = color_at(image, placement, x | 1, y | 1);
            std::byte* pair = tensor + input.plane_stride + y / 2 * input.row_stride + x / 2 * 2;
            store(128 + (shared[2] - luma_of(shared)) / 1.772 * 224 / 255, pair + u_index);
            store(128 + (shared[0] - luma_of(shared)) / 1.402 * 224 / 255, pair + 1 - u_index);
        }
    }
}

} // namespace

void preprocess_reference(const Image& image, const Placement& placement,
                          const PixelSettings& settings, const InputFormat& input,
                          std::byte* tensor) {
    if (input.layout == InputLayout::NV12 || input.layout == InputLayout::NV21)
        write_yuv(image, placement, input, tensor);
    else
        write_normalized(image, placement, settings, input, tensor);
}

} // namespace npu
