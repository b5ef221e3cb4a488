#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "npu/image.h"

namespace npu::draw {

struct Color {
    uint8_t red = 0;
    uint8_t green = 0;
    uint8_t blue = 0;
};

inline constexpr Color kBlack{0, 0, 0};
inline constexpr Color kWhite{255, 255, 255};
/// The ground of text and plots that belong to no class.
inline constexpr Color kSlate{32, 35, 42};

/// Class colours repeat after this many: more could not be told apart.
inline constexpr int kPaletteSize = 20;

/// Depends on nothing else, so a class looks the same in every frame and every run. A label that
/// names a colour gets it: "green" on a blue tab would mislead.
Color class_color(int class_id, ColorModel model, const std::string& label = {});

/// Black or white, whichever reads better on `background`.
Color contrasting(Color background);

/// The values of a frame's three components.
std::array<uint8_t, 3> encode(Color color, ColorModel model, const Colorimetry& colorimetry);

} // namespace npu::draw
