#include "preprocess/encoding.h"

#include <algorithm>
#include <cmath>

namespace npu {

namespace {

constexpr int kWhite = 255;

Mix to_mix(const ColorMatrix::Color& gains, double offset) {
    Mix mix;
    for (int i = 0; i < 3; ++i)
        mix.gains[i] = std::lround(std::ldexp(gains[i], kGainBits));
    mix.offset = std::lround(std::ldexp(offset, kLevelBits));
    return mix;
}

/// Whether the gains, and the sum for any inputs, fit their 16 bits.
bool fits(const ColorMatrix::Color& gains, double offset) {
    const auto below = [](double value, int bits) {
        return std::abs(std::ldexp(value, bits)) < INT16_MAX - 8;
    };
    double lowest = offset;
    double highest = offset;
    for (const double gain : gains) {
        if (!below(gain, kGainBits))
            return false;
        (gain < 0 ? lowest : highest) += gain * kWhite;
    }
    return below(lowest, kLevelBits) && below(highest, kLevelBits);
}

} // namespace

void LevelTable::update(const Mix& level, const Surface& surface, int channel) {
    for (int i = 0; i < 3; ++i)
        gains[i] = static_cast<uint32_t>(level.gains[i])
                   << (kFractionBits - kSampleBits - kGainBits);
    constexpr int kOneLevel = 1 << kLevelBits;
    offset = static_cast<uint32_t>(level.offset - kFirstLevel * kOneLevel + kOneLevel / 2)
             << (kFractionBits - kLevelBits);

    const size_t element = size_of(surface.type);
    elements.resize(element << kBits);
    for (int i = 0; i < 1 << kBits; ++i)
        surface.store(channel, std::clamp(kFirstLevel + i, 0, kWhite), &elements[i * element]);
}

void Encoding::update(ColorModel model, const Colorimetry& colorimetry, const Surface& target) {
    surface = target;
    const ColorMatrix matrix = ColorMatrix::to_rgb(model, colorimetry).then(surface.from_rgb);
    choose_inputs(model, matrix);

    has_byte_mixes = bytes_are_levels = size_of(surface.type) == 1;
    for (int c = 0; c < surface.channels; ++c) {
        ColorMatrix::Color gains;
        for (int i = 0; i < 3; ++i)
            gains[i] = uses(mixing, c, i) ? matrix.gains[c][inputs[i]] : 0;
        channels[c].level = to_mix(gains, matrix.offsets[c]);
        channels[c].table.update(channels[c].level, surface, c);
        if (has_byte_mixes)
            update_byte_mix(c, gains, matrix.offsets[c]);
    }
    flip_ = find_flip();
}

std::optional<uint8_t> Encoding::find_flip() const {
    if (size_of(surface.type) > 1)
        return std::nullopt;
    const uint8_t flip = surface.type == DataType::Int8 ? 0x80 : 0;
    for (int c = 0; c < surface.channels; ++c) {
        const std::byte* elements = &channels[c].table.elements[-LevelTable::kFirstLevel];
        for (int level = 0; level <= kWhite; ++level) {
            if (std::to_integer<int>(elements[level]) != (level ^ flip))
                return std::nullopt;
        }
    }
    return flip;
}

void Encoding::choose_inputs(ColorModel model, const ColorMatrix& matrix) {
    inputs = {0, 1, 2};
    if (surface.channels < 3) {
        mixing = Mixing::All;
    } else if (model == ColorModel::Yuv) {
        mixing = Mixing::Yuv;
        if (matrix.gains[0][1] == 0)
            inputs = {0, 2, 1};
    } else {
        mixing = Mixing::Each;
        for (int c = 0; c < 3; ++c) {
            const ColorMatrix::Color& gains = matrix.gains[c];
            inputs[c] = std::max_element(gains.begin(), gains.end()) - gains.begin();
        }
    }
}

void Encoding::update_byte_mix(int c, ColorMatrix::Color gains, double offset) {
    const int bias = surface.type == DataType::Int8 ? 128 : 0;
    const double gain = static_cast<double>(surface.scale[c]) / surface.quantization.scale;
    const double shift = bias + surface.quantization.zero_point - surface.mean[c] * gain;
    bytes_are_levels &= std::abs(gain - 1) < 1e-5 && std::abs(shift - std::round(shift)) < 0.01;

    for (double& each : gains)
        each *= gain;
    offset = offset * gain + shift + 0.5;
    has_byte_mixes = fits(gains, offset);
    if (!has_byte_mixes)
        return;

    Channel& channel = channels[c];
    channel.byte = to_mix(gains, offset);
    const auto black = std::to_integer<int>(channel.table.elements.front()) ^ bias;
    const auto white = std::to_integer<int>(channel.table.elements.back()) ^ bias;
    channel.lowest_byte = std::min(black, white);
    channel.highest_byte = std::max(black, white);
}

std::optional<int> Encoding::sole_input(int channel) const {
    const Mix& mix = channels[channel].level;
    for (int input = 0; input < 3; ++input) {
        std::array<int16_t, 3> alone{};
        alone[input] = 1 << kGainBits;
        if (mix.gains == alone && mix.offset == 0)
            return input;
    }
    return std::nullopt;
}

bool Encoding::needs(int input) const {
    return std::any_of(channels.begin(), channels.begin() + surface.channels,
                       [&](const Channel& channel) { return channel.level.gains[input] != 0; });
}

} // namespace npu
