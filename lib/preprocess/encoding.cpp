#include "preprocess/encoding.h"

#include <algorithm>
#include <cmath>

namespace npu {

namespace {

constexpr int kLevelCount = 256;

bool fits(double value, int bits) {
    return std::abs(std::ldexp(value, bits)) < INT16_MAX;
}

int16_t to_fixed(double value, int bits) {
    return std::lround(std::ldexp(value, bits));
}

/// Repeats the arithmetic of the vector kernels.
bool reproduces_table(const Encoding::Channel& channel, DataType type) {
    const int sign = type == DataType::Int8 ? 0x80 : 0;
    for (int level = 0; level < kLevelCount; ++level) {
        const int scaled = ((level << kSampleBits) * channel.byte_gain + (1 << 14)) >> 15;
        const int byte = std::clamp((scaled + channel.byte_offset) >> kLevelBits, 0, 255) ^ sign;
        if (byte != std::to_integer<int>(channel.table[level]))
            return false;
    }
    return true;
}

} // namespace

void Encoding::update(const ColorMatrix& to_rgb, const Surface& target) {
    surface = target;
    const ColorMatrix matrix = to_rgb.then(surface.from_rgb);
    const Quantization& quantization = surface.quantization;
    const size_t element = size_of(surface.type);

    fits_byte_arithmetic = element == 1;
    for (int c = 0; c < surface.channels; ++c) {
        Channel& channel = channels[c];
        for (int i = 0; i < 3; ++i)
            channel.gains[i] = to_fixed(matrix.gains[c][i], kGainBits);
        channel.offset = to_fixed(matrix.offsets[c], kLevelBits);

        // The half makes the kernels' final shift round to nearest.
        const double gain = static_cast<double>(surface.scale[c]) / quantization.scale;
        const double offset = 0.5 + quantization.zero_point - surface.mean[c] * gain +
                              (surface.type == DataType::Int8 ? 128 : 0);
        fits_byte_arithmetic &= fits(gain, kGainBits) && fits(offset, kLevelBits);
        if (fits_byte_arithmetic) {
            channel.byte_gain = to_fixed(gain, kGainBits);
            channel.byte_offset = to_fixed(offset, kLevelBits);
        }

        channel.table.resize(kLevelCount * element);
        for (int level = 0; level < kLevelCount; ++level)
            surface.store(c, level, &channel.table[level * element]);
    }

    byte_arithmetic_is_exact = fits_byte_arithmetic;
    for (int c = 0; c < surface.channels; ++c)
        byte_arithmetic_is_exact &= reproduces_table(channels[c], surface.type);
}

bool Encoding::needs(int component) const {
    return std::any_of(channels.begin(), channels.begin() + surface.channels,
                       [&](const Channel& channel) { return channel.gains[component] != 0; });
}

} // namespace npu
