#pragma once

#include <cstdint>
#include <vector>

#include "preprocess/surface.h"

namespace npu {

/// Fractional bits of the pass's 16-bit numbers. The product of a sample and a gain, less its low
/// 15 bits, is a level.
inline constexpr int kSampleBits = 7;
inline constexpr int kGainBits = 13;
inline constexpr int kLevelBits = kSampleBits + kGainBits - 15;

/// The constants that turn resampled components into the elements of a surface.
struct Encoding {
    struct Channel {
        /// The level is the sum of the components times their gains, plus the offset.
        std::array<int16_t, 3> gains{};
        int16_t offset = 0;

        /// A byte is the level times this gain plus this offset. Signed ones are 128 too high.
        int16_t byte_gain = 0;
        int16_t byte_offset = 0;

        /// The element for each whole level, which serves any type without arithmetic.
        std::vector<std::byte> table;
    };

    Surface surface;
    std::array<Channel, 3> channels;
    bool fits_byte_arithmetic = false;
    bool byte_arithmetic_is_exact = false; ///< It agrees with the tables on every whole level.

    /// `to_rgb` takes the frame's components.
    void update(const ColorMatrix& to_rgb, const Surface& target);

    bool needs(int component) const;
};

} // namespace npu
