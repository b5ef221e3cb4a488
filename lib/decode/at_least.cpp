#include "decode/at_least.h"

#include <algorithm>
#include <cmath>

#include "core/half.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "decode/at_least.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Skips whole vectors in which nothing passes. The caller looks at what is left.
template <typename Bits>
size_t skip_misses(const std::byte* elements, size_t at, size_t count, Bits low, Bits span) {
    const hn::ScalableTag<Bits> d;
    const size_t lanes = hn::Lanes(d);
    const auto* bits = reinterpret_cast<const Bits*>(elements);
    const auto lows = hn::Set(d, low);
    const auto spans = hn::Set(d, span);

    for (; at + 4 * lanes <= count; at += 4 * lanes) {
        const auto a = hn::Sub(hn::LoadU(d, bits + at), lows);
        const auto b = hn::Sub(hn::LoadU(d, bits + at + lanes), lows);
        const auto c = hn::Sub(hn::LoadU(d, bits + at + 2 * lanes), lows);
        const auto e = hn::Sub(hn::LoadU(d, bits + at + 3 * lanes), lows);
        const auto least = hn::Min(hn::Min(a, b), hn::Min(c, e));
        if (!hn::AllFalse(d, hn::Eq(hn::Min(least, spans), least)))
            break;
    }
    for (; at + lanes <= count; at += lanes) {
        const auto distance = hn::Sub(hn::LoadU(d, bits + at), lows);
        const intptr_t lane = hn::FindFirstTrue(d, hn::Eq(hn::Min(distance, spans), distance));
        if (lane >= 0)
            return at + lane;
    }
    return at;
}

size_t skip(const std::byte* elements, size_t from, size_t count, size_t width, uint64_t low,
            uint64_t span) {
    switch (width) {
    case 1:
        return skip_misses<uint8_t>(elements, from, count, low, span);
    case 2:
        return skip_misses<uint16_t>(elements, from, count, low, span);
    case 4:
        return skip_misses<uint32_t>(elements, from, count, low, span);
    default:
        return from;
    }
}

} // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {

HWY_EXPORT(skip);

namespace {

uint64_t bits_of(float value, DataType type) {
    if (type == DataType::Float32)
        return bit_cast<uint32_t>(value);
    return type == DataType::Float16 ? to_float16(value) : to_bfloat16(value);
}

} // namespace

AtLeast::AtLeast(const TensorInfo& tensor, float threshold) : width_(size_of(tensor.type)) {
    if (is_integer(tensor.type)) {
        const bool is_signed = tensor.type != DataType::UInt8;
        const int64_t most = is_signed ? INT64_MAX >> (64 - 8 * width_) : UINT8_MAX;
        const Quantization& q = tensor.quantization;
        const double level =
            std::ceil(threshold / static_cast<double>(q.scale) + q.zero_point - 0.01);
        // Within what both a double and the type can hold.
        const auto limit = static_cast<double>(std::min<int64_t>(most, int64_t{1} << 52));
        low_ = static_cast<int64_t>(std::clamp(level, is_signed ? -limit - 1 : 0, limit));
        span_ = most - low_;
    } else if (threshold > 0) {
        // Positive floats are ordered as their bits are.
        low_ = bits_of(threshold, tensor.type);
        span_ = bits_of(INFINITY, tensor.type) - low_;
    } else {
        // Negative ones follow all positive ones, by rising magnitude.
        span_ = bits_of(-std::abs(threshold), tensor.type);
    }
}

size_t AtLeast::find(const std::byte* elements, size_t from, size_t count) const {
    size_t at = HWY_DYNAMIC_DISPATCH(skip)(elements, from, count, width_, low_, span_);
    while (at < count && !passes(elements + at * width_))
        ++at;
    return at;
}

} // namespace npu
#endif
