#include "preprocess/encoding.h"

#include <algorithm>
#include <cmath>

namespace npu {

namespace {

constexpr int kLevelCount = 256;

Mix to_mix(const ColorMatrix::Color& gains, double offset) {
    Mix mix;
    for (int i = 0; i < 3; ++i)
        mix.gains[i] = std::lround(std::ldexp(gains[i], kGainBits));
    mix.offset = std::lround(std::ldexp(offset, kLevelBits));
    return mix;
}

/// Whether the gains, and the sum for any components, fit their 16 bits.
bool fits(const ColorMatrix::Color& gains, double offset) {
    const auto below = [](double value, int bits) {
        return std::abs(std::ldexp(value, bits)) < INT16_MAX - 8;
    };
    double lowest = offset;
    double highest = offset;
    for (const double gain : gains) {
        if (!below(gain, kGainBits))
            return false;
        (gain < 0 ? lowest : highest) += gain * 255;
    }
    return below(lowest, kLevelBits) && below(highest, kLevelBits);
}

} // namespace

void Encoding::update(const ColorMatrix& to_rgb, const Surface& target) {
    surface = target;
    const ColorMatrix matrix = to_rgb.then(surface.from_rgb);
    const size_t element = size_of(surface.type);
    for (int c = 0; c < surface.channels; ++c) {
        Channel& channel = channels[c];
        channel.level = to_mix(matrix.gains[c], matrix.offsets[c]);
        channel.table.resize(kLevelCount * element);
        for (int level = 0; level < kLevelCount; ++level)
            surface.store(c, level, &channel.table[level * element]);
    }

    has_byte_mixes = bytes_are_levels = element == 1;
    for (int c = 0; c < surface.channels && has_byte_mixes; ++c)
        update_byte_mix(c, matrix);
}

void Encoding::update_byte_mix(int c, const ColorMatrix& matrix) {
    const int bias = surface.type == DataType::Int8 ? 128 : 0;
    const double gain = static_cast<double>(surface.scale[c]) / surface.quantization.scale;
    const double shift = bias + surface.quantization.zero_point - surface.mean[c] * gain;
    bytes_are_levels &= std::abs(gain - 1) < 1e-5 && std::abs(shift - std::round(shift)) < 0.01;

    ColorMatrix::Color gains = matrix.gains[c];
    for (double& each : gains)
        each *= gain;
    const double offset = matrix.offsets[c] * gain + shift + 0.5;
    has_byte_mixes = fits(gains, offset);
    if (!has_byte_mixes)
        return;

    Channel& channel = channels[c];
    channel.byte = to_mix(gains, offset);
    const auto black = std::to_integer<int>(channel.table.front()) ^ bias;
    const auto white = std::to_integer<int>(channel.table.back()) ^ bias;
    channel.lowest_byte = std::min(black, white);
    channel.highest_byte = std::max(black, white);
}

bool Encoding::needs(int component) const {
    return std::any_of(channels.begin(), channels.begin() + surface.channels,
                       [&](const Channel& channel) { return channel.level.gains[component] != 0; });
}

} // namespace npu
