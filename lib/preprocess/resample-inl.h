// The vector Resampler. It has no include guard, as it is compiled once per Highway target.

#include <hwy/highway.h>

#include "preprocess/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

namespace resampling {

using lanes::Bytes;
using lanes::kLanes;
using lanes::Shorts;

/// Hardware prefetchers lose the trail where rows are skipped. With wide vectors the loop outruns
/// the memory, and the second cache level can wait for more lines at once than the first.
HWY_INLINE void prefetch(const uint8_t* at) {
    __builtin_prefetch(at, 0, HWY_MAX_BYTES > 16 ? 2 : 3);
}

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

/// The first halves of both, and their second halves, within each 128 bits.
HWY_INLINE std::array<hn::Vec<Bytes>, 2> transpose(hn::Vec<Bytes> a, hn::Vec<Bytes> b) {
    const hn::Repartition<uint64_t, Bytes> d;
    return {hn::BitCast(Bytes(), hn::InterleaveLower(d, hn::BitCast(d, a), hn::BitCast(d, b))),
            hn::BitCast(Bytes(), hn::InterleaveUpper(d, hn::BitCast(d, a), hn::BitCast(d, b)))};
}

/// The pairs of samples for one vector of results, for each component of a bundle.
template <int PerGroup, int Components>
HWY_INLINE std::array<hn::Vec<Bytes>, Components>
gather_bundle(const uint8_t* row, const int32_t* starts, hn::Vec<Bytes> picks,
              hn::Vec<Bytes> spacing) {
    const auto second_picks = hn::Add(picks, spacing);
    if constexpr (Components == 1) {
        return {gather<PerGroup>(row, starts, picks)};
    } else if constexpr (Components == 3) {
        return {gather<PerGroup>(row, starts, picks), gather<PerGroup>(row, starts, second_picks),
                gather<PerGroup>(row, starts, hn::Add(second_picks, spacing))};
    } else if constexpr (PerGroup == 1) {
        return {gather<1>(row, starts, picks), gather<1>(row, starts, second_picks)};
    } else {
        // A window serves half a group at most, so one shuffle has room for both components.
        constexpr int kHalf = PerGroup / 2;
        const auto both = transpose(picks, second_picks);
        return transpose(gather<PerGroup, kHalf>(row, starts, both[0]),
                         gather<PerGroup, kHalf>(row, starts + kHalf, both[1]));
    }
}

template <int PerGroup, int Components, typename Weigher, bool BothRows>
void resample_rows(const Taps& taps, RowPair rows, RowPair next, int16_t* HWY_RESTRICT out) {
    constexpr int kWindows = PerGroup * kLanes / Windows::kGroup;
    constexpr int kWindowsPerCacheLine = 4;

    const ptrdiff_t width = padded_width(taps.columns.size());
    const int32_t* starts = taps.windows.starts.data();
    const uint8_t* all_picks = taps.windows.picks.data();
    const uint16_t* pair_weights = taps.windows.pair_weights.data();
    const uint16_t* low_weights = taps.windows.low_weights.data();
    const auto spacing = hn::Set(Bytes(), taps.bundle.spacing);
    const auto row_weight = hn::Set(Shorts(), rows.weight);

    for (ptrdiff_t x = 0; x < width; x += kLanes, starts += kWindows) {
        HWY_UNROLL(4)
        for (int i = 0; i < kWindows; i += kWindowsPerCacheLine) {
            prefetch(next.nearer + starts[i]);
            if constexpr (BothRows)
                prefetch(next.farther + starts[i]);
        }

        const auto picks = hn::LoadU(Bytes(), all_picks + 2 * x);
        const Weigher weigh(pair_weights + x, low_weights + x);
        const auto nearer =
            gather_bundle<PerGroup, Components>(rows.nearer, starts, picks, spacing);
        auto farther = nearer;
        if constexpr (BothRows)
            farther = gather_bundle<PerGroup, Components>(rows.farther, starts, picks, spacing);

        HWY_UNROLL(3)
        for (int i = 0; i < Components; ++i) {
            auto result = weigh(nearer[i]);
            if constexpr (BothRows)
                result = hn::Add(
                    result, hn::MulFixedPoint15(hn::Sub(weigh(farther[i]), result), row_weight));
            hn::StoreU(result, Shorts(), out + i * width + x);
        }
    }
}

template <int PerGroup, int Components, typename Weigher>
void resample(const Taps& taps, RowPair rows, RowPair next, int16_t* out) {
    if (rows.weight == 0)
        resample_rows<PerGroup, Components, Weigher, false>(taps, rows, next, out);
    else
        resample_rows<PerGroup, Components, Weigher, true>(taps, rows, next, out);
}

template <int PerGroup, typename Weigher>
Resampler resampler_for(const Bundle& bundle) {
    constexpr Resampler kByComponents[] = {resample<PerGroup, 1, Weigher>,
                                           resample<PerGroup, 2, Weigher>,
                                           resample<PerGroup, 3, Weigher>};
    return kByComponents[bundle.count - 1];
}

template <typename Weigher>
Resampler resampler_for(const Taps& taps) {
    switch (taps.windows.per_group) {
    case 1:
        return resampler_for<1, Weigher>(taps.bundle);
    case 2:
        return resampler_for<2, Weigher>(taps.bundle);
    case 4:
        return resampler_for<4, Weigher>(taps.bundle);
    case 8:
        return resampler_for<8, Weigher>(taps.bundle);
    default:
        return scalar_kernels().resampler(taps);
    }
}

} // namespace resampling

inline Resampler choose_resampler(const Taps& taps) {
    return taps.weights == Weights::Fine ? resampling::resampler_for<lanes::FineWeigher>(taps)
                                         : resampling::resampler_for<lanes::CoarseWeigher>(taps);
}

} // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
