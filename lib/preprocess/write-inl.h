// The vector Writer. It has no include guard, as it is compiled once per Highway target.

#include <algorithm>

#include <hwy/highway.h>

#include "preprocess/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

namespace writing {

using lanes::kLanes;
using lanes::Shorts;
using Floats = hn::Repartition<float, Shorts>;

/// Where the processor has no conversion to float16, Highway's truncates.
constexpr bool kRoundsHalves = HWY_ARCH_ARM_A64 || (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2);

template <Mixing How, int Channel>
class Mixer {
public:
    explicit Mixer(const Mix& mix)
        : gains_{hn::Set(Shorts(), mix.gains[0]), hn::Set(Shorts(), mix.gains[1]),
                 hn::Set(Shorts(), mix.gains[2])},
          offset_(hn::Set(Shorts(), mix.offset)) {}

    HWY_INLINE hn::Vec<Shorts> operator()(SampleRows samples, ptrdiff_t x) const {
        auto sum = offset_;
        HWY_UNROLL(3)
        for (int i = 0; i < 3; ++i) {
            if (uses(How, Channel, i))
                sum = hn::Add(sum,
                              hn::MulFixedPoint15(hn::LoadU(Shorts(), samples[i] + x), gains_[i]));
        }
        return sum;
    }

private:
    hn::Vec<Shorts> gains_[3];
    hn::Vec<Shorts> offset_;
};

// Each encoder makes one channel's elements for kPixels pixels, as one or two vectors of its Tag.

template <Mixing How, int Channel>
class ToBytes {
public:
    using Tag = lanes::Bytes;
    static constexpr int kPixels = 2 * kLanes;

    explicit ToBytes(const Encoding& encoding)
        : mix_(encoding.channels[Channel].byte),
          lowest_(hn::Set(Tag(), encoding.channels[Channel].lowest_byte)),
          highest_(hn::Set(Tag(), encoding.channels[Channel].highest_byte)),
          sign_(hn::Set(Tag(), encoding.surface.type == DataType::Int8 ? 0x80 : 0)) {}

    HWY_INLINE std::array<hn::Vec<Tag>, 1> operator()(SampleRows samples, ptrdiff_t x) const {
        const auto bytes = lanes::to_bytes(hn::ShiftRight<kLevelBits>(mix_(samples, x)),
                                           hn::ShiftRight<kLevelBits>(mix_(samples, x + kLanes)));
        return {hn::Xor(hn::Clamp(bytes, lowest_, highest_), sign_)};
    }

private:
    Mixer<How, Channel> mix_;
    hn::Vec<Tag> lowest_, highest_, sign_;
};

template <Mixing How, int Channel>
class ToFloats {
public:
    using Tag = Floats;
    static constexpr int kPixels = kLanes;

    explicit ToFloats(const Encoding& encoding)
        : mix_(encoding.channels[Channel].level),
          mean_(hn::Set(Tag(), encoding.surface.mean[Channel] * (1 << kLevelBits))),
          scale_(hn::Set(Tag(), encoding.surface.scale[Channel] / (1 << kLevelBits))) {}

    HWY_INLINE std::array<hn::Vec<Tag>, 2> operator()(SampleRows samples, ptrdiff_t x) const {
        const hn::Half<Shorts> half;
        const auto levels =
            hn::Clamp(mix_(samples, x), hn::Zero(Shorts()), hn::Set(Shorts(), 255 << kLevelBits));
        return {normalize(hn::LowerHalf(half, levels)), normalize(hn::UpperHalf(half, levels))};
    }

private:
    /// Not fused, so that it rounds as the reference does.
    HWY_INLINE hn::Vec<Tag> normalize(hn::Vec<hn::Half<Shorts>> levels) const {
        const auto floats = hn::ConvertTo(Tag(), hn::PromoteTo(hn::RebindToSigned<Tag>(), levels));
        return hn::Mul(hn::Sub(floats, mean_), scale_);
    }

    Mixer<How, Channel> mix_;
    hn::Vec<Tag> mean_, scale_;
};

template <Mixing How, int Channel>
class ToHalves {
public:
    using Tag = lanes::Words;
    static constexpr int kPixels = kLanes;

    explicit ToHalves(const Encoding& encoding) : to_floats_(encoding) {}

    HWY_INLINE std::array<hn::Vec<Tag>, 1> operator()(SampleRows samples, ptrdiff_t x) const {
        const hn::Rebind<hwy::float16_t, Floats> halves;
        const hn::Half<Tag> bits;
        const auto floats = to_floats_(samples, x);
        return {hn::Combine(Tag(), hn::BitCast(bits, hn::DemoteTo(halves, floats[1])),
                            hn::BitCast(bits, hn::DemoteTo(halves, floats[0])))};
    }

private:
    ToFloats<How, Channel> to_floats_;
};

/// With wide vectors, planes of floats wait for the memory that they are about to replace. Arm's
/// cores write whole cache lines without reading them, which a prefetch would undo.
template <typename Element>
HWY_INLINE void prefetch_planes([[maybe_unused]] const Element* at,
                                [[maybe_unused]] size_t channel_stride) {
    if constexpr (HWY_ARCH_X86 && HWY_MAX_BYTES > 16 && sizeof(Element) == sizeof(float)) {
        __builtin_prefetch(at, 1, 2);
        __builtin_prefetch(at + channel_stride, 1, 2);
        __builtin_prefetch(at + 2 * channel_stride, 1, 2);
    }
}

template <template <Mixing, int> class Encoder, Mixing How, int Channels, bool Packed>
void write(const Encoding& encoding, SampleRows samples, int width, std::byte* out) {
    constexpr int kPixels = Encoder<How, 0>::kPixels;
    const typename Encoder<How, 0>::Tag d;
    using Element = hn::TFromD<decltype(d)>;

    const size_t channel_stride = encoding.surface.channel_stride / sizeof(Element);
    const auto* later_row = reinterpret_cast<Element*>(out + 2 * encoding.surface.row_stride);
    const Encoder<How, 0> encode_first(encoding);
    const Encoder<How, 1> encode_second(encoding);
    const Encoder<How, 2> encode_third(encoding);

    for (ptrdiff_t next = 0; next < width; next += kPixels) {
        // The last step overlaps the one before, so that nothing beyond the row is written.
        const ptrdiff_t x = std::min<ptrdiff_t>(next, width - kPixels);
        const auto first = encode_first(samples, x);
        const auto second = encode_second(samples, x);
        const auto third = encode_third(samples, x);

        if (Channels == 3 && !Packed)
            prefetch_planes(later_row + x, channel_stride);

        HWY_UNROLL(2)
        for (size_t i = 0; i < first.size(); ++i) {
            auto* at =
                reinterpret_cast<Element*>(out) + (x + i * hn::Lanes(d)) * (Packed ? Channels : 1);
            if constexpr (Channels == 1) {
                hn::StoreU(first[i], d, at);
            } else if constexpr (Channels == 2) {
                hn::StoreInterleaved2(first[i], second[i], d, at);
            } else if constexpr (Packed) {
                hn::StoreInterleaved3(first[i], second[i], third[i], d, at);
            } else {
                hn::StoreU(first[i], d, at);
                hn::StoreU(second[i], d, at + channel_stride);
                hn::StoreU(third[i], d, at + 2 * channel_stride);
            }
        }
    }
}

template <template <Mixing, int> class Encoder>
Writer writer_for(const Encoding& encoding, int width) {
    if (width < Encoder<Mixing::All, 0>::kPixels)
        return scalar_kernels().writer(encoding, width, true);
    const bool packed = encoding.surface.is_packed();
    if (encoding.mixing == Mixing::Each)
        return packed ? write<Encoder, Mixing::Each, 3, true>
                      : write<Encoder, Mixing::Each, 3, false>;
    if (encoding.mixing == Mixing::Yuv)
        return packed ? write<Encoder, Mixing::Yuv, 3, true>
                      : write<Encoder, Mixing::Yuv, 3, false>;
    // Two channels are the chroma of an NV12 tensor, which is always bytes.
    return packed ? write<ToBytes, Mixing::All, 2, true> : write<Encoder, Mixing::All, 1, false>;
}

} // namespace writing

inline Writer choose_writer(const Encoding& encoding, int width, bool exact) {
    using namespace writing;
    const DataType type = encoding.surface.type;
    if (encoding.has_byte_mixes && (!exact || encoding.bytes_are_levels))
        return writer_for<ToBytes>(encoding, width);
    if (type == DataType::Float32)
        return writer_for<ToFloats>(encoding, width);
    if (type == DataType::Float16 && (!exact || kRoundsHalves))
        return writer_for<ToHalves>(encoding, width);
    return scalar_kernels().writer(encoding, width, exact);
}

} // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
