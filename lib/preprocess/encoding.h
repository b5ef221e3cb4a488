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

/// The sum of the components times their gains, plus an offset with kLevelBits fractional bits.
struct Mix {
    std::array<int16_t, 3> gains{};
    int16_t offset = 0;
};

/// The constants that turn resampled components into the elements of a surface.
struct Encoding {
    struct Channel {
        Mix level;
        /// The element for each whole level, which serves any type without arithmetic.
        std::vector<std::byte> table;

        /// Gives a byte element directly, when truncated. A signed one is 128 too high.
        Mix byte;
        uint8_t lowest_byte = 0; ///< The limits that stand for levels 0 and 255.
        uint8_t highest_byte = 0;
    };

    Surface surface;
    std::array<Channel, 3> channels;
    bool has_byte_mixes = false;   ///< The elements are bytes, and 16 bits suffice to mix them.
    bool bytes_are_levels = false; ///< Apart from a whole offset, so mixing adds no rounding.

    /// `to_rgb` takes the frame's components.
    void update(const ColorMatrix& to_rgb, const Surface& target);

    bool needs(int component) const;

private:
    void update_byte_mix(int c, const ColorMatrix& matrix);
};

} // namespace npu
