#include "support/test_image.h"

#include <algorithm>
#include <cmath>

namespace npu::test {

namespace {

struct Levels {
    float black, luma_span, chroma_span;
};

Levels levels_of(const Colorimetry& c) {
    return c.full_range ? Levels{0, 255, 255} : Levels{16, 219, 224};
}

Rgb encode(const Rgb& rgb, ColorModel model, const Colorimetry& c) {
    if (model == ColorModel::Rgb)
        return rgb;
    const float luma = c.kr * rgb[0] + (1 - c.kr - c.kb) * rgb[1] + c.kb * rgb[2];
    if (model == ColorModel::Gray)
        return {luma, luma, luma};
    const Levels levels = levels_of(c);
    return {levels.black + luma * levels.luma_span / 255,
            128 + (rgb[2] - luma) / (2 - 2 * c.kb) * levels.chroma_span / 255,
            128 + (rgb[0] - luma) / (2 - 2 * c.kr) * levels.chroma_span / 255};
}

} // namespace

TestImage::TestImage(PixelFormat format, Size size, Colorimetry colorimetry, int row_padding)
    : image_{format, size, {}, colorimetry} {
    for (const Component& component : info_of(format).components) {
        const size_t row_bytes = (((size.width - 1) >> component.shift_x) + 1) * component.step;
        const size_t stride = row_bytes + row_padding;
        auto& bytes = planes_[component.plane];
        if (static_cast<ptrdiff_t>(stride) <= image_.planes[component.plane].stride)
            continue;
        bytes = std::vector<uint8_t>(((size.height - 1) >> component.shift_y) * stride + row_bytes);
        image_.planes[component.plane] = {bytes.data(), static_cast<ptrdiff_t>(stride)};
    }
}

void TestImage::paint(const std::function<Rgb(int x, int y)>& color_at) {
    const FormatInfo& info = info_of(image_.format);
    const auto [width, height] = image_.size;
    for (int index = 0; index < 3; ++index) {
        const Component& component = info.components[index];
        const int step_x = 1 << component.shift_x;
        const int step_y = 1 << component.shift_y;
        for (int y = 0; y < height; y += step_y) {
            for (int x = 0; x < width; x += step_x) {
                float sum = 0;
                for (int i = 0; i < step_x * step_y; ++i) {
                    const Rgb rgb = color_at(std::min(x + i % step_x, width - 1),
                                             std::min(y + i / step_x, height - 1));
                    sum += encode(rgb, info.model, image_.colorimetry)[index];
                }
                const uint8_t level = std::lround(std::clamp(sum / (step_x * step_y), 0.F, 255.F));
                uint8_t* sample = image_.sample(component, x, y);
                if (const DeepSamples deep(info); info.is_deep())
                    deep.store(sample, deep.from_level(level));
                else
                    *sample = level;
            }
        }
    }
}

Rgb TestImage::color_at(int x, int y) const {
    const FormatInfo& info = info_of(image_.format);
    Rgb stored;
    for (int index = 0; index < 3; ++index)
        stored[index] = level_at(image_, info.components[index], x, y);
    if (info.model != ColorModel::Yuv)
        return stored;

    const Colorimetry& c = image_.colorimetry;
    const Levels levels = levels_of(c);
    const float luma = (stored[0] - levels.black) * 255 / levels.luma_span;
    const float blue = luma + (stored[1] - 128) * 255 / levels.chroma_span * (2 - 2 * c.kb);
    const float red = luma + (stored[2] - 128) * 255 / levels.chroma_span * (2 - 2 * c.kr);
    return {red, (luma - c.kr * red - c.kb * blue) / (1 - c.kr - c.kb), blue};
}

} // namespace npu::test
