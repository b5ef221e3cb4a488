#pragma once

#include <optional>

#include "preprocess/shortcut.h"

namespace npu {

/// An Encoding for vector units that multiply bytes much faster than anything wider.
struct ByteEncoding {
    static constexpr int kFractionBits = 6;

    /// Gives three levels less 128, as signed 16-bit numbers with kFractionBits:
    ///
    ///     luma * y / 2 + offsets[0] + first * a
    ///     luma * y / 2 + offsets[1] - middle[0] * a - middle[1] * b
    ///     luma * y / 2 + offsets[2] + last * b
    struct Matrix {
        uint8_t luma;
        uint8_t first;
        std::array<uint8_t, 2> middle;
        uint8_t last;
        std::array<int16_t, 3> offsets; ///< The first is negative.
    };

    /// An element is the high byte of `min(level, highest) * gain + offset`, which may wrap.
    struct Scale {
        uint8_t highest;
        uint8_t gain;
        uint16_t offset;
    };

    /// An int8 element is `(level - 128) >> bits`, plus `offset`, saturated. The accelerators'
    /// usual scales, such as 64 / 255 and 127 / 255, come to exactly this.
    struct Shift {
        int bits;
        bool rounds;
        int8_t offset;
    };

    std::optional<Matrix> matrix;
    /// The route's inputs: y, a and b for the matrix, or else the levels of each channel.
    std::array<int, 3> inputs{};
    std::optional<std::array<Scale, 3>> scales;
    std::optional<Shift> shift; ///< May stand in for the scales.
    uint8_t flip = 0; ///< Without scales, an element is its level with these bits inverted.

    /// Nothing if bytes cannot express the route's encoding.
    static std::optional<ByteEncoding> of(const Route& route);
};

} // namespace npu
