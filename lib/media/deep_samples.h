#pragma once

#include <algorithm>
#include <cstring>

#include "npu/image.h"

namespace npu {

/// Reads and writes the samples of a format with more than 8 bits, which need not be aligned.
class DeepSamples {
public:
    static constexpr int kBytes = 2;

    explicit DeepSamples(const FormatInfo& format)
        : extra_bits_(format.depth - 8), unused_low_bits_(format.unused_low_bits) {}

    uint16_t load(const uint8_t* at) const {
        uint16_t word;
        std::memcpy(&word, at, kBytes);
        return little_endian(word) >> unused_low_bits_;
    }

    void store(uint8_t* at, uint16_t value) const {
        const uint16_t word = little_endian(value << unused_low_bits_);
        std::memcpy(at, &word, kBytes);
    }

    /// Between a sample's value and the nearest level of 0..255.
    uint16_t from_level(uint8_t level) const { return level << extra_bits_; }
    uint8_t to_level(uint16_t value) const {
        const uint16_t halves = std::min<uint16_t>(value >> (extra_bits_ - 1), 2 * 255);
        return (halves + 1) >> 1;
    }

private:
    static uint16_t little_endian(uint16_t word) {
        return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word : __builtin_bswap16(word);
    }

    int extra_bits_;
    int unused_low_bits_;
};

/// One sample of any format, as a level of 0..255.
inline uint8_t level_at(const Image& image, const Component& component, int x, int y) {
    const FormatInfo& format = info_of(image.format);
    const uint8_t* at = image.sample(component, x, y);
    const DeepSamples deep(format);
    return format.is_deep() ? deep.to_level(deep.load(at)) : *at;
}

} // namespace npu
