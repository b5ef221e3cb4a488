#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "preprocess/surface.h"

namespace npu {

/// Fractional bits of the pass's 16-bit numbers. The product of a sample and a gain, less its low
/// 15 bits, is a level.
inline constexpr int kSampleBits = 7;
inline constexpr int kGainBits = 13;
inline constexpr int kLevelBits = kSampleBits + kGainBits - 15;

/// Which of its three inputs each channel of a surface depends on.
enum class Mixing {
    Each, ///< Only its own, as from RGB to RGB.
    Yuv,  ///< All on luma, which is first. The first channel lacks input 2, and the last input 1.
    All,
};

constexpr bool uses(Mixing mixing, int channel, int input) {
    if (mixing == Mixing::Each)
        return input == channel;
    return mixing == Mixing::All || !((channel == 0 && input == 2) || (channel == 2 && input == 1));
}

/// The sum of the inputs times their gains, plus an offset with kLevelBits fractional bits.
struct Mix {
    std::array<int16_t, 3> gains{};
    int16_t offset = 0;
};

/// The element for each whole level, which serves any type without arithmetic. It covers all that
/// YUV can encode beyond 0..255, which saves clamping.
struct LevelTable {
    static constexpr int kBits = 10;
    static constexpr int kFirstLevel = 128 - (1 << kBits) / 2;
    /// An index is the top bits of a sum, so that none can lie outside the table.
    static constexpr int kFractionBits = 32 - kBits;

    std::array<uint32_t, 3> gains{};
    uint32_t offset = 0;
    std::vector<std::byte> elements;

    void update(const Mix& level, const Surface& surface, int channel);
};

/// The constants that turn resampled components into the elements of a surface.
struct Encoding {
    struct Channel {
        Mix level;
        LevelTable table;

        /// Gives a byte element directly, when truncated. A signed one is 128 too high.
        Mix byte;
        uint8_t lowest_byte = 0; ///< The limits that stand for levels 0 and 255.
        uint8_t highest_byte = 0;
    };

    Surface surface;
    Mixing mixing = Mixing::All; ///< All only for fewer than three channels.
    std::array<int, 3> inputs{}; ///< The frame's component for each.
    std::array<Channel, 3> channels;
    bool has_byte_mixes = false;   ///< The elements are bytes, and 16 bits suffice to mix them.
    bool bytes_are_levels = false; ///< Apart from a whole offset, so mixing adds no rounding.

    void update(ColorModel model, const Colorimetry& colorimetry, const Surface& target);

    bool needs(int input) const;
    /// The input that is a channel's level as it stands, if there is one.
    std::optional<int> sole_input(int channel) const;
    /// The bits to invert in a level to make it an element, if that is all it takes.
    std::optional<uint8_t> flip() const { return flip_; }

private:
    void choose_inputs(ColorModel model, const ColorMatrix& matrix);
    void update_byte_mix(int c, ColorMatrix::Color gains, double offset);
    std::optional<uint8_t> find_flip() const;

    std::optional<uint8_t> flip_;
};

} // namespace npu
