#include "draw/color.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include <glib.h>

namespace npu::draw {

namespace {

constexpr Color hex(uint32_t rgb) {
    return {static_cast<uint8_t>(rgb >> 16), static_cast<uint8_t>(rgb >> 8),
            static_cast<uint8_t>(rgb)};
}

// Vivid enough to stand out from a photograph. Neighbours differ most, because related classes
// (car and truck, cat and dog) have nearby ids and appear together. Each is light or dark enough
// for text to reach a contrast of 4.5:1 by luma alone.
constexpr std::array<Color, kPaletteSize> kPalette{
    hex(0x19e68c), hex(0xffd21f), hex(0x1f63f2), hex(0xb80a30), hex(0x7d2ee6),
    hex(0xff8a1f), hex(0xb4f02d), hex(0x22d8f5), hex(0xa3109a), hex(0xffb199),
    hex(0x00756c), hex(0xc9b3ff), hex(0xa64402), hex(0xb0ffe0), hex(0x3423b0),
    hex(0xfff59b), hex(0xff7ad1), hex(0x62adff), hex(0x23780c), hex(0x701548),
};

constexpr std::pair<std::string_view, int> kNamesInPalette[] = {
    {"green", 0},  {"yellow", 1}, {"blue", 2},    {"red", 3},    {"purple", 4},
    {"orange", 5}, {"cyan", 7},   {"magenta", 8}, {"brown", 12}, {"pink", 16},
};

Color palette_color(int class_id, const std::string& label) {
#pragma GCC unroll 10
    for (const auto& [name, index] : kNamesInPalette) {
        // Nearly all labels differ in their length, or in their first letter whichever its case.
        if (name.size() == label.size() && name[0] == (label[0] | 0x20) &&
            g_ascii_strcasecmp(name.data(), label.c_str()) == 0)
            return kPalette[index];
    }
    return kPalette[static_cast<unsigned>(class_id) % kPaletteSize];
}

float luma_of(Color color, const Colorimetry& c) {
    return c.kr * color.red + (1 - c.kr - c.kb) * color.green + c.kb * color.blue;
}

uint8_t to_byte(float value) {
    return static_cast<uint8_t>(std::clamp(value + 0.5F, 0.F, 255.F));
}

} // namespace

Color class_color(int class_id, ColorModel model, const std::string& label) {
    const Color color = palette_color(class_id, label);
    if (model != ColorModel::Gray)
        return color;

    // Middle greys would sink into the picture.
    const uint8_t light = to_byte(160 + luma_of(color, kBt709) * 95 / 255);
    return {light, light, light};
}

Color contrasting(Color background) {
    return luma_of(background, kBt709) > 128 ? kBlack : kWhite;
}

std::array<uint8_t, 3> encode(Color color, ColorModel model, const Colorimetry& colorimetry) {
    if (model == ColorModel::Rgb)
        return {color.red, color.green, color.blue};

    const float luma = luma_of(color, colorimetry);
    if (model == ColorModel::Gray)
        return {to_byte(luma), to_byte(luma), to_byte(luma)};

    const bool full = colorimetry.full_range;
    const float chroma_scale = full ? 0.5F : 112.F / 255;
    return {to_byte(full ? luma : 16 + luma * 219 / 255),
            to_byte(128 + (color.blue - luma) / (1 - colorimetry.kb) * chroma_scale),
            to_byte(128 + (color.red - luma) / (1 - colorimetry.kr) * chroma_scale)};
}

} // namespace npu::draw
