#include "media/half.h"

#include <cmath>

namespace npu {

namespace {

constexpr uint32_t kExponentRebias = (127 - 15) << 23;
constexpr uint32_t kFloat32Infinity = 0x7f800000;
constexpr uint16_t kFloat16Infinity = 0x7c00;
constexpr uint16_t kFloat16SmallestNormal = 0x0400;

uint32_t shift_rounded(uint32_t bits, int count) {
    const uint32_t odd = (bits >> count) & 1;
    return (bits + (1U << (count - 1)) - 1 + odd) >> count;
}

} // namespace

float from_float16(uint16_t bits) {
    const uint32_t rest = bits & 0x7fff;
    float magnitude = 0;
    if (rest < kFloat16SmallestNormal)
        magnitude = rest * 0x1p-24F;
    else if (rest < kFloat16Infinity)
        magnitude = bit_cast<float>((rest << 13) + kExponentRebias);
    else
        magnitude = bit_cast<float>((rest << 13) | kFloat32Infinity);
    return bits & 0x8000 ? -magnitude : magnitude;
}

uint16_t to_float16(float value) {
    const uint16_t sign = std::signbit(value) ? 0x8000 : 0;
    const float magnitude = std::fabs(value);
    if (std::isnan(value))
        return sign | 0x7e00;
    if (magnitude >= 65520.F)
        return sign | kFloat16Infinity;
    if (magnitude < 0x1p-14F)
        return sign | std::lrint(magnitude * 0x1p24F);
    return sign | shift_rounded(bit_cast<uint32_t>(magnitude) - kExponentRebias, 13);
}

float from_bfloat16(uint16_t bits) {
    return bit_cast<float>(uint32_t{bits} << 16);
}

uint16_t to_bfloat16(float value) {
    return std::isnan(value) ? 0x7fc0 : shift_rounded(bit_cast<uint32_t>(value), 16);
}

} // namespace npu
