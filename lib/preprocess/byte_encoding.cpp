#include "preprocess/byte_encoding.h"

#include <algorithm>
#include <cmath>

namespace npu {

namespace {

std::optional<ByteEncoding::Matrix> matrix_of(const Encoding& encoding) {
    constexpr int kOne = 1 << ByteEncoding::kFractionBits;
    std::array<std::array<uint8_t, 3>, 3> gains{};
    std::array<int16_t, 3> offsets{};
    for (int c = 0; c < 3; ++c) {
        const Mix& mix = encoding.channels[c].level;
        double offset = std::ldexp(mix.offset, -kLevelBits) - 128;
        double reach = 0;
        double middle = offset;
        for (int i = 0; i < 3; ++i) {
            const double wanted = std::ldexp(mix.gains[i], -kGainBits);
            const int steps = i == 0 ? 2 * kOne : c == 1 ? -kOne : kOne;
            const double gain = std::round(wanted * steps);
            if (gain < 0 || gain > UINT8_MAX)
                return std::nullopt;
            gains[c][i] = gain;
            // The rounding of a gain then costs nothing at grey, and half as much at the ends.
            offset += (wanted - gain / steps) * 128;
            middle += wanted * 128;
            reach += std::abs(wanted) * 128;
        }
        if ((std::abs(middle) + reach + 2) * kOne > INT16_MAX)
            return std::nullopt;
        offsets[c] = std::lround(offset * kOne);
    }
    return {{gains[0][0], gains[0][1], {gains[1][1], gains[1][2]}, gains[2][2], offsets}};
}

std::optional<ByteEncoding::Scale> scale_of(const Surface& surface, int channel) {
    const double slope = static_cast<double>(surface.scale[channel]) / surface.quantization.scale;
    const double black = surface.quantization.zero_point - surface.mean[channel] * slope;
    const int least = surface.type == DataType::Int8 ? INT8_MIN : 0;
    const double gain = std::round(slope * 256);
    const double offset = std::round((black + 0.5) * 256 + (slope * 256 - gain) * 128);
    const double room = (least + 256) * 256 - 1 - offset;
    if (!(gain >= 1 && gain <= UINT8_MAX && offset >= least * 256 && room >= 0))
        return std::nullopt;
    return {{static_cast<uint8_t>(std::min(room / gain, 255.0)), static_cast<uint8_t>(gain),
             static_cast<uint16_t>(static_cast<int>(offset))}};
}

std::optional<ByteEncoding::Shift> shift_of(const Encoding& encoding) {
    const auto element = [&](int channel, int level) {
        return static_cast<int8_t>(
            encoding.channels[channel].table.elements[level - LevelTable::kFirstLevel]);
    };
    const auto fits = [&](const ByteEncoding::Shift& shift) {
        for (int level = 0; level <= UINT8_MAX; ++level) {
            const int half = shift.rounds ? 1 << (shift.bits - 1) : 0;
            const int shifted =
                std::clamp(((level - 128 + half) >> shift.bits) + shift.offset, INT8_MIN, INT8_MAX);
            if (element(0, level) != shifted || element(1, level) != shifted ||
                element(2, level) != shifted)
                return false;
        }
        return true;
    };
    for (int bits = 1; bits <= 3 && encoding.surface.type == DataType::Int8; ++bits) {
        for (const bool rounds : {false, true}) {
            if (const ByteEncoding::Shift shift{bits, rounds, element(0, 128)}; fits(shift))
                return shift;
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<ByteEncoding> ByteEncoding::of(const Route& route) {
    const Encoding& encoding = route.encoding;
    ByteEncoding bytes;
    if (encoding.mixing == Mixing::Yuv) {
        bytes.inputs = {0, 1, 2};
        bytes.matrix = matrix_of(encoding);
        if (!bytes.matrix)
            return std::nullopt;
    }
    for (int c = 0; c < encoding.surface.channels && !bytes.matrix; ++c) {
        const std::optional<int> input = encoding.sole_input(c);
        if (!input)
            return std::nullopt;
        bytes.inputs[c] = *input;
    }

    if (const std::optional<uint8_t> flip = encoding.flip()) {
        bytes.flip = *flip;
        return bytes;
    }
    if (route.is_exact || encoding.surface.channels < 3)
        return std::nullopt;
    auto& scales = bytes.scales.emplace();
    for (int c = 0; c < 3; ++c) {
        const std::optional<Scale> scale = scale_of(encoding.surface, c);
        if (!scale)
            return std::nullopt;
        scales[c] = *scale;
    }
    bytes.shift = shift_of(encoding);
    return bytes;
}

} // namespace npu
