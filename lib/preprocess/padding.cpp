#include <algorithm>
#include <cstring>

#include "preprocess/preprocessor.h"
#include "preprocess/surface.h"

namespace npu {

namespace {

/// One pixel over and over. Copying from here spares reading the tensor, which may be uncached.
using Pattern = std::array<std::byte, 768>;

/// Holds `count` channels from `first` on. Its size is a multiple of every pixel's.
Pattern pattern_of(const Surface& surface, int first, int count, double grey) {
    const ColorMatrix::Color levels = surface.from_rgb({grey, grey, grey});
    Pattern pattern;
    for (int i = 0; i < count; ++i)
        surface.store(first + i, levels[first + i], &pattern[i * size_of(surface.type)]);
    for (size_t i = surface.pixel_stride; i < pattern.size(); ++i)
        pattern[i] = pattern[i - surface.pixel_stride];
    return pattern;
}

void fill_around(const Rect& inner, const Size& size, const Surface& surface,
                 const Pattern& pattern, std::byte* plane) {
    const auto fill = [&](int y, int from, int to) {
        const size_t end = surface.offset_of(to, y);
        for (size_t at = surface.offset_of(from, y); at < end; at += pattern.size())
            std::memcpy(plane + at, pattern.data(), std::min(pattern.size(), end - at));
    };
    for (int y = 0; y < size.height; ++y) {
        if (y < inner.y || y >= inner.y + inner.height) {
            fill(y, 0, size.width);
        } else {
            fill(y, 0, inner.x);
            fill(y, inner.x + inner.width, size.width);
        }
    }
}

} // namespace

void fill_padding(const Rect& target, const PixelSettings& settings, const InputFormat& input,
                  std::byte* tensor) {
    for (int index = 0; index < Surface::count(input); ++index) {
        const Surface surface = Surface::of(input, settings, index);
        const Size size = surface.cover({0, 0, input.size.width, input.size.height}).size();
        const int per_plane = surface.is_packed() ? surface.channels : 1;
        for (int first = 0; first < surface.channels; first += per_plane)
            fill_around(surface.cover(target), size, surface,
                        pattern_of(surface, first, per_plane, settings.pad_value),
                        tensor + first * surface.channel_stride);
    }
}

} // namespace npu
