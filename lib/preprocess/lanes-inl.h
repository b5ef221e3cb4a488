// The few steps whose best instructions differ between x86 and Arm. It has no include guard, as it
// is compiled once per Highway target.

#include <hwy/highway.h>

#include "preprocess/taps.h"

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE::lanes {

namespace hn = hwy::HWY_NAMESPACE;

using Shorts = hn::CappedTag<int16_t, Windows::kPadding>;
using Words = hn::RebindToUnsigned<Shorts>;
using Bytes = hn::Repartition<uint8_t, Shorts>;

constexpr int kLanes = hn::MaxLanes(Shorts());

// A weigher interpolates between the two bytes of each lane, with its part of the tables.

class CoarseWeigher {
public:
    HWY_INLINE CoarseWeigher(const uint16_t* pair_weights, const uint16_t* /*low_weights*/)
        : weights_(hn::LoadU(Words(), pair_weights)) {}

    HWY_INLINE hn::Vec<Shorts> operator()(hn::Vec<Bytes> bytes) const {
#if HWY_TARGET == HWY_SSSE3 || HWY_TARGET == HWY_SSE4
        return {_mm_maddubs_epi16(bytes.raw, weights_.raw)};
#elif HWY_ARCH_X86 && HWY_MAX_BYTES > 16
        return {_mm256_maddubs_epi16(bytes.raw, weights_.raw)};
#else
        const auto pairs = hn::BitCast(Words(), bytes);
        const auto low = hn::Set(Words(), 0xff);
        return hn::BitCast(Shorts(),
                           hn::Add(hn::Mul(hn::And(pairs, low), hn::And(weights_, low)),
                                   hn::Mul(hn::ShiftRight<8>(pairs), hn::ShiftRight<8>(weights_))));
#endif
    }

private:
    hn::Vec<Words> weights_;
};

/// Read as one number, a pair is its high byte with the low one as a stray fraction. The low weight
/// allows for that, which saves unpacking.
class FineWeigher {
public:
    HWY_INLINE FineWeigher(const uint16_t* pair_weights, const uint16_t* low_weights)
        : pair_(hn::LoadU(Words(), pair_weights)), low_(hn::LoadU(Words(), low_weights)) {}

    HWY_INLINE hn::Vec<Shorts> operator()(hn::Vec<Bytes> bytes) const {
        const auto pairs = hn::BitCast(Words(), bytes);
        const auto lows = hn::ShiftLeft<8>(pairs);
#if HWY_ARCH_X86
        return hn::BitCast(Shorts(), hn::Add(hn::MulHigh(lows, low_), hn::MulHigh(pairs, pair_)));
#else
        // NEON has one instruction only for the signed product. A whole weight fits when negated.
        const auto halved = [](auto v) { return hn::BitCast(Shorts(), hn::ShiftRight<1>(v)); };
        const auto negated_low = hn::BitCast(Shorts(), hn::Sub(hn::Zero(Words()), low_));
        return hn::Sub(hn::MulFixedPoint15(halved(pairs), hn::BitCast(Shorts(), pair_)),
                       hn::MulFixedPoint15(halved(lows), negated_low));
#endif
    }

private:
    hn::Vec<Words> pair_, low_;
};

/// Saturates both to bytes, in order.
HWY_INLINE hn::Vec<Bytes> to_bytes(hn::Vec<Shorts> first, hn::Vec<Shorts> second) {
#if HWY_ARCH_X86 && HWY_MAX_BYTES == 16
    return {_mm_packus_epi16(first.raw, second.raw)};
#elif HWY_ARCH_X86
    return {_mm256_permute4x64_epi64(_mm256_packus_epi16(first.raw, second.raw),
                                     _MM_SHUFFLE(3, 1, 2, 0))};
#else
    const hn::Half<Bytes> half;
    return hn::Combine(Bytes(), hn::DemoteTo(half, second), hn::DemoteTo(half, first));
#endif
}

} // namespace npu::HWY_NAMESPACE::lanes
HWY_AFTER_NAMESPACE();
