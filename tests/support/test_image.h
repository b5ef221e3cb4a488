#pragma once

#include <functional>
#include <vector>

#include "media/deep_samples.h"

namespace npu::test {

using Rgb = std::array<float, 3>;

/// A frame that owns its pixels. Each plane ends with its last sample, so that a sanitiser sees
/// any access beyond it.
class TestImage {
public:
    TestImage(PixelFormat format, Size size, Colorimetry colorimetry = {}, int row_padding = 0);
    TestImage(TestImage&&) = default;

    /// Encodes colours in 0..255 by the textbook formulas; shared chroma samples are averaged.
    void paint(const std::function<Rgb(int x, int y)>& color_at);
    Rgb color_at(int x, int y) const;

    const Image& image() const { return image_; }
    const std::array<std::vector<uint8_t>, 3>& bytes() const { return planes_; }

private:
    std::array<std::vector<uint8_t>, 3> planes_;
    Image image_;
};

} // namespace npu::test
