// The vector Resampler. It has no include guard, as it is compiled once per Highway target.

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "preprocess/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

namespace resampling {

using Shorts = hn::CappedTag<int16_t, Windows::kPadding>;
using Words = hn::RebindToUnsigned<Shorts>;
using Bytes = hn::Repartition<uint8_t, Shorts>;

/// One window for each group of results that a vector holds.
template <int PerGroup>
HWY_INLINE hn::Vec<Bytes> load_windows(const uint8_t* row, const int32_t* starts) {
    const hn::Full128<uint8_t> window;
#if HWY_MAX_BYTES == 16
    return hn::LoadU(window, row + starts[0]);
#else
    return hn::Combine(Bytes(), hn::LoadU(window, row + starts[PerGroup]),
                       hn::LoadU(window, row + starts[0]));
#endif
}

/// Shuffles `Count` successive windows alike, and keeps of each the results that lie in it.
template <int PerGroup, int Count = PerGroup>
HWY_INLINE hn::Vec<Bytes> gather(const uint8_t* row, const int32_t* starts, hn::Vec<Bytes> picks) {
    if constexpr (Count == 1) {
        return hn::TableLookupBytes(load_windows<PerGroup>(row, starts), picks);
    } else {
        constexpr int kHalf = Count / 2;
        const hn::Repartition<hwy::UnsignedFromSize<Windows::kBytes / PerGroup * kHalf>, Bytes> d;
        const auto first = gather<PerGroup, kHalf>(row, starts, picks);
        const auto second = gather<PerGroup, kHalf>(row, starts + kHalf, picks);
        return hn::BitCast(Bytes(), hn::OddEven(hn::BitCast(d, second), hn::BitCast(d, first)));
    }
}

/// Interpolates between the two bytes of each lane. Read as one number, a pair is its high byte
/// with the low one as a stray fraction. The low weight allows for that, which saves unpacking.
HWY_INLINE hn::Vec<Shorts> weigh(hn::Vec<Bytes> bytes, hn::Vec<Words> low_weights,
                                 hn::Vec<Words> pair_weights) {
    const auto pairs = hn::BitCast(Words(), bytes);
    return hn::BitCast(Shorts(), hn::Add(hn::MulHigh(hn::ShiftLeft<8>(pairs), low_weights),
                                         hn::MulHigh(pairs, pair_weights)));
}

template <int PerGroup, int Components, bool BothRows>
void resample_rows(const Taps& taps, RowPair rows, RowPair next, int16_t* HWY_RESTRICT out) {
    constexpr int kLanes = hn::MaxLanes(Shorts());
    constexpr int kWindows = PerGroup * kLanes / Windows::kGroup;
    constexpr int kWindowsPerCacheLine = 4;

    const ptrdiff_t width = padded_width(taps.columns.size());
    const int32_t* starts = taps.windows.starts.data();
    const uint8_t* all_picks = taps.windows.picks.data();
    const uint16_t* low_weights = taps.windows.low_weights.data();
    const uint16_t* pair_weights = taps.windows.pair_weights.data();
    const auto spacing = hn::Set(Bytes(), taps.bundle.spacing);
    const auto row_weight = hn::Set(Shorts(), rows.weight);

    for (ptrdiff_t x = 0; x < width; x += kLanes, starts += kWindows) {
        // Hardware prefetchers lose the trail where rows are skipped.
        for (int i = 0; i < kWindows; i += kWindowsPerCacheLine) {
            hwy::Prefetch(next.nearer + starts[i]);
            hwy::Prefetch(next.farther + starts[i]);
        }

        auto picks = hn::LoadU(Bytes(), all_picks + 2 * x);
        const auto low = hn::LoadU(Words(), low_weights + x);
        const auto pair = hn::LoadU(Words(), pair_weights + x);

        // With nothing stored in between, the compiler loads each window once for all components.
        hn::Vec<Shorts> results[Components];
        for (auto& result : results) {
            result = weigh(gather<PerGroup>(rows.nearer, starts, picks), low, pair);
            if constexpr (BothRows) {
                const auto other = weigh(gather<PerGroup>(rows.farther, starts, picks), low, pair);
                result = hn::Add(result, hn::MulFixedPoint15(hn::Sub(other, result), row_weight));
            }
            picks = hn::Add(picks, spacing);
        }
        for (int i = 0; i < Components; ++i)
            hn::StoreU(results[i], Shorts(), out + i * width + x);
    }
}

template <int PerGroup, int Components>
void resample(const Taps& taps, RowPair rows, RowPair next, int16_t* out) {
    if (rows.weight == 0)
        resample_rows<PerGroup, Components, false>(taps, rows, next, out);
    else
        resample_rows<PerGroup, Components, true>(taps, rows, next, out);
}

template <int PerGroup>
Resampler resampler_for(const Bundle& bundle) {
    constexpr Resampler kByComponents[] = {resample<PerGroup, 1>, resample<PerGroup, 2>,
                                           resample<PerGroup, 3>};
    return kByComponents[bundle.count - 1];
}

} // namespace resampling

inline Resampler choose_resampler(const Taps& taps) {
    using resampling::resampler_for;
    switch (taps.windows.per_group) {
    case 1:
        return resampler_for<1>(taps.bundle);
    case 2:
        return resampler_for<2>(taps.bundle);
    case 4:
        return resampler_for<4>(taps.bundle);
    case 8:
        return resampler_for<8>(taps.bundle);
    default:
        return scalar_kernels().resampler(taps);
    }
}

} // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
