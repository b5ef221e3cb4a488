// The kernels are built from 128-bit blocks, which scalable vectors do not speed up. Every core
// with SVE also has NEON.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "preprocess/kernels_vector.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "preprocess/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

const Kernels* target_kernels() {
    return &scalar_kernels();
}

#else

namespace hn = hwy::HWY_NAMESPACE;

using Shorts = hn::CappedTag<int16_t, Windows::kPadding>;
using Words = hn::RebindToUnsigned<Shorts>;
using Bytes = hn::Repartition<uint8_t, Shorts>;
using Floats = hn::Repartition<float, Shorts>;
using ShortVec = hn::Vec<Shorts>;
using ByteVec = hn::Vec<Bytes>;

constexpr int kLanes = hn::MaxLanes(Shorts());

/// Where the processor has no conversion to float16, Highway's truncates.
constexpr bool kRoundsHalves = HWY_ARCH_ARM_A64 || (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2);

/// One window for each group of results that a vector holds.
template <int PerGroup>
HWY_INLINE ByteVec load_windows(const uint8_t* row, const int32_t* starts) {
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
HWY_INLINE ByteVec gather(const uint8_t* row, const int32_t* starts, ByteVec picks) {
    if constexpr (Count == 1) {
        return hn::TableLookupBytes(load_windows<PerGroup>(row, starts), picks);
    } else {
        constexpr int kHalf = Count / 2;
        const hn::Repartition<hwy::UnsignedFromSize<Windows::kBytes / PerGroup * kHalf>, Bytes> d;
        const ByteVec first = gather<PerGroup, kHalf>(row, starts, picks);
        const ByteVec second = gather<PerGroup, kHalf>(row, starts + kHalf, picks);
        return hn::BitCast(Bytes(), hn::OddEven(hn::BitCast(d, second), hn::BitCast(d, first)));
    }
}

/// Interpolates between the two bytes of each lane. Read as one number, a pair is its high byte
/// with the low one as a stray fraction. The low weight allows for that, which saves unpacking.
HWY_INLINE ShortVec weigh(ByteVec bytes, hn::Vec<Words> low_weights, hn::Vec<Words> pair_weights) {
    const auto pairs = hn::BitCast(Words(), bytes);
    return hn::BitCast(Shorts(), hn::Add(hn::MulHigh(hn::ShiftLeft<8>(pairs), low_weights),
                                         hn::MulHigh(pairs, pair_weights)));
}

template <int PerGroup, bool BothRows>
void resample_rows(const Taps& taps, RowPair rows, RowPair next, int16_t* out) {
    constexpr int kWindows = PerGroup * kLanes / Windows::kGroup;
    constexpr int kWindowsPerCacheLine = 4;

    const int width = taps.columns.size();
    const int32_t* starts = taps.windows.starts.data();
    const uint8_t* all_picks = taps.windows.picks.data();
    const uint16_t* low_weights = taps.windows.low_weights.data();
    const uint16_t* pair_weights = taps.windows.pair_weights.data();
    const ShortVec row_weight = hn::Set(Shorts(), rows.weight);

    for (ptrdiff_t x = 0; x < width; x += kLanes, starts += kWindows) {
        // Hardware prefetchers lose the trail where rows are skipped.
        for (int i = 0; i < kWindows; i += kWindowsPerCacheLine) {
            hwy::Prefetch(next.nearer + starts[i]);
            hwy::Prefetch(next.farther + starts[i]);
        }

        const ByteVec picks = hn::LoadU(Bytes(), all_picks + 2 * x);
        const auto low = hn::LoadU(Words(), low_weights + x);
        const auto pair = hn::LoadU(Words(), pair_weights + x);
        ShortVec result = weigh(gather<PerGroup>(rows.nearer, starts, picks), low, pair);
        if constexpr (BothRows) {
            const ShortVec other = weigh(gather<PerGroup>(rows.farther, starts, picks), low, pair);
            result = hn::Add(result, hn::MulFixedPoint15(hn::Sub(other, result), row_weight));
        }
        hn::StoreU(result, Shorts(), out + x);
    }
}

template <int PerGroup>
void resample(const Taps& taps, RowPair rows, RowPair next, int16_t* out) {
    if (rows.weight == 0)
        resample_rows<PerGroup, false>(taps, rows, next, out);
    else
        resample_rows<PerGroup, true>(taps, rows, next, out);
}

Resampler choose_resampler(const Taps& taps) {
    switch (taps.windows.per_group) {
    case 1:
        return resample<1>;
    case 2:
        return resample<2>;
    case 4:
        return resample<4>;
    case 8:
        return resample<8>;
    default:
        return scalar_kernels().resampler(taps);
    }
}

/// One row of the colour matrix.
class Mixer {
public:
    Mixer(const Encoding& encoding, int c)
        : first_(hn::Set(Shorts(), encoding.channels[c].gains[0])),
          second_(hn::Set(Shorts(), encoding.channels[c].gains[1])),
          third_(hn::Set(Shorts(), encoding.channels[c].gains[2])),
          offset_(hn::Set(Shorts(), encoding.channels[c].offset)) {}

    HWY_INLINE ShortVec operator()(ShortVec a, ShortVec b, ShortVec c) const {
        const ShortVec sum =
            hn::Add(hn::Add(hn::MulFixedPoint15(a, first_), hn::MulFixedPoint15(b, second_)),
                    hn::Add(hn::MulFixedPoint15(c, third_), offset_));
        return hn::Clamp(sum, hn::Zero(Shorts()), hn::Set(Shorts(), 255 << kLevelBits));
    }

private:
    ShortVec first_, second_, third_, offset_;
};

/// Like the two encoders below, this turns a vector of levels into kParts vectors of elements.
class ToBytes {
public:
    using Tag = hn::Rebind<uint8_t, Shorts>;
    static constexpr int kParts = 1;

    ToBytes(const Encoding& encoding, int c)
        : gain_(hn::Set(Shorts(), encoding.channels[c].byte_gain)),
          offset_(hn::Set(Shorts(), encoding.channels[c].byte_offset)),
          sign_(hn::Set(Tag(), encoding.surface.type == DataType::Int8 ? 0x80 : 0)) {}

    HWY_INLINE hn::Vec<Tag> operator()(ShortVec levels, int /*part*/) const {
        const ShortVec scaled =
            hn::MulFixedPoint15(hn::ShiftLeft<kSampleBits - kLevelBits>(levels), gain_);
        const ShortVec whole = hn::ShiftRight<kLevelBits>(hn::SaturatedAdd(scaled, offset_));
        return hn::Xor(hn::DemoteTo(Tag(), whole), sign_);
    }

private:
    ShortVec gain_, offset_;
    hn::Vec<Tag> sign_;
};

class ToFloats {
public:
    using Tag = Floats;
    static constexpr int kParts = 2;

    ToFloats(const Encoding& encoding, int c)
        : mean_(hn::Set(Tag(), encoding.surface.mean[c] * (1 << kLevelBits))),
          scale_(hn::Set(Tag(), encoding.surface.scale[c] / (1 << kLevelBits))) {}

    HWY_INLINE hn::Vec<Tag> operator()(ShortVec levels, int part) const {
        const hn::Half<Shorts> half;
        const auto ints =
            hn::PromoteTo(hn::RebindToSigned<Tag>(),
                          part == 0 ? hn::LowerHalf(half, levels) : hn::UpperHalf(half, levels));
        return hn::Mul(hn::Sub(hn::ConvertTo(Tag(), ints), mean_), scale_);
    }

private:
    hn::Vec<Tag> mean_, scale_;
};

class ToHalves {
public:
    using Tag = Words;
    static constexpr int kParts = 1;

    ToHalves(const Encoding& encoding, int c) : to_floats_(encoding, c) {}

    HWY_INLINE hn::Vec<Tag> operator()(ShortVec levels, int /*part*/) const {
        const hn::Rebind<hwy::float16_t, Floats> halves;
        const hn::Half<Tag> bits;
        return hn::Combine(Tag(), hn::BitCast(bits, hn::DemoteTo(halves, to_floats_(levels, 1))),
                           hn::BitCast(bits, hn::DemoteTo(halves, to_floats_(levels, 0))));
    }

private:
    ToFloats to_floats_;
};

template <typename Encoder, int Channels, bool Packed>
void write(const Encoding& encoding, SampleRows samples, int width, std::byte* out) {
    const typename Encoder::Tag d;
    using Element = hn::TFromD<typename Encoder::Tag>;

    const size_t channel_stride = encoding.surface.channel_stride;
    const Mixer mix[] = {{encoding, 0}, {encoding, 1}, {encoding, 2}};
    const Encoder encode[] = {{encoding, 0}, {encoding, 1}, {encoding, 2}};

    for (ptrdiff_t next = 0; next < width; next += kLanes) {
        // The last vector overlaps the one before, so that nothing beyond the row is written.
        const ptrdiff_t x = std::min<ptrdiff_t>(next, width - kLanes);
        const ShortVec a = hn::LoadU(Shorts(), samples[0] + x);
        const ShortVec b = hn::LoadU(Shorts(), samples[1] + x);
        const ShortVec c = hn::LoadU(Shorts(), samples[2] + x);
        const ShortVec levels[] = {mix[0](a, b, c), mix[1](a, b, c), mix[2](a, b, c)};

        for (int part = 0; part < Encoder::kParts; ++part) {
            const auto first = encode[0](levels[0], part);
            const auto second = encode[1](levels[1], part);
            const auto third = encode[2](levels[2], part);
            const ptrdiff_t index = (x + part * hn::Lanes(d)) * (Packed ? Channels : 1);
            auto* at = reinterpret_cast<Element*>(out) + index;

            if constexpr (Channels == 1) {
                hn::StoreU(first, d, at);
            } else if constexpr (Channels == 2) {
                hn::StoreInterleaved2(first, second, d, at);
            } else if constexpr (Packed) {
                hn::StoreInterleaved3(first, second, third, d, at);
            } else {
                hn::StoreU(first, d, at);
                hn::StoreU(second, d, at + channel_stride / sizeof(Element));
                hn::StoreU(third, d, at + channel_stride / sizeof(Element) * 2);
            }
        }
    }
}

template <typename Encoder>
Writer writer_for(const Surface& surface) {
    if (surface.channels == 1)
        return write<Encoder, 1, false>;
    return surface.is_packed() ? write<Encoder, 3, true> : write<Encoder, 3, false>;
}

Writer choose_writer(const Encoding& encoding, int width, bool exact) {
    const Surface& surface = encoding.surface;
    if (width >= kLanes) {
        if (encoding.fits_byte_arithmetic && (!exact || encoding.byte_arithmetic_is_exact))
            return surface.channels == 2 ? write<ToBytes, 2, true> : writer_for<ToBytes>(surface);
        if (surface.type == DataType::Float32)
            return writer_for<ToFloats>(surface);
        if (surface.type == DataType::Float16 && (!exact || kRoundsHalves))
            return writer_for<ToHalves>(surface);
    }
    return scalar_kernels().writer(encoding, width, exact);
}

const Kernels* target_kernels() {
    static const Kernels kKernels{hwy::TargetName(HWY_TARGET), choose_resampler, choose_writer};
    return &kKernels;
}

#endif

} // namespace
} // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {

HWY_EXPORT(target_kernels);

const Kernels& best_kernels() {
    return *HWY_DYNAMIC_DISPATCH(target_kernels)();
}

} // namespace npu
#endif
