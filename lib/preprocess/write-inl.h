// The vector Writer. It has no include guard, as it is compiled once per Highway target.

#include <algorithm>

#include <hwy/highway.h>

#include "preprocess/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

namespace writing {

using Shorts = hn::CappedTag<int16_t, 16>;
using Floats = hn::Repartition<float, Shorts>;

constexpr int kLanes = hn::MaxLanes(Shorts());

/// Where the processor has no conversion to float16, Highway's truncates.
constexpr bool kRoundsHalves = HWY_ARCH_ARM_A64 || (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2);

class Mixer {
public:
    explicit Mixer(const Mix& mix)
        : gains_{hn::Set(Shorts(), mix.gains[0]), hn::Set(Shorts(), mix.gains[1]),
                 hn::Set(Shorts(), mix.gains[2])},
          offset_(hn::Set(Shorts(), mix.offset)) {}

    HWY_INLINE hn::Vec<Shorts> operator()(SampleRows samples, ptrdiff_t x) const {
        auto sum = offset_;
        for (int i = 0; i < 3; ++i)
            sum = hn::Add(sum, hn::MulFixedPoint15(hn::LoadU(Shorts(), samples[i] + x), gains_[i]));
        return sum;
    }

private:
    hn::Vec<Shorts> gains_[3];
    hn::Vec<Shorts> offset_;
};

// Each encoder makes one channel's elements for kPixels pixels, as one or two vectors of its Tag.

class ToBytes {
public:
    using Tag = hn::Repartition<uint8_t, Shorts>;
    static constexpr int kPixels = 2 * kLanes;

    ToBytes(const Encoding& encoding, int c)
        : mix_(encoding.channels[c].byte),
          lowest_(hn::Set(Tag(), encoding.channels[c].lowest_byte)),
          highest_(hn::Set(Tag(), encoding.channels[c].highest_byte)),
          sign_(hn::Set(Tag(), encoding.surface.type == DataType::Int8 ? 0x80 : 0)) {}

    HWY_INLINE std::array<hn::Vec<Tag>, 1> operator()(SampleRows samples, ptrdiff_t x) const {
        const hn::Half<Tag> half;
        const auto low = hn::DemoteTo(half, hn::ShiftRight<kLevelBits>(mix_(samples, x)));
        const auto high = hn::DemoteTo(half, hn::ShiftRight<kLevelBits>(mix_(samples, x + kLanes)));
        return {hn::Xor(hn::Clamp(hn::Combine(Tag(), high, low), lowest_, highest_), sign_)};
    }

private:
    Mixer mix_;
    hn::Vec<Tag> lowest_, highest_, sign_;
};

class ToFloats {
public:
    using Tag = Floats;
    static constexpr int kPixels = kLanes;

    ToFloats(const Encoding& encoding, int c)
        : mix_(encoding.channels[c].level),
          mean_(hn::Set(Tag(), encoding.surface.mean[c] * (1 << kLevelBits))),
          scale_(hn::Set(Tag(), encoding.surface.scale[c] / (1 << kLevelBits))) {}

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

    Mixer mix_;
    hn::Vec<Tag> mean_, scale_;
};

class ToHalves {
public:
    using Tag = hn::RebindToUnsigned<Shorts>;
    static constexpr int kPixels = kLanes;

    ToHalves(const Encoding& encoding, int c) : to_floats_(encoding, c) {}

    HWY_INLINE std::array<hn::Vec<Tag>, 1> operator()(SampleRows samples, ptrdiff_t x) const {
        const hn::Rebind<hwy::float16_t, Floats> halves;
        const hn::Half<Tag> bits;
        const auto floats = to_floats_(samples, x);
        return {hn::Combine(Tag(), hn::BitCast(bits, hn::DemoteTo(halves, floats[1])),
                            hn::BitCast(bits, hn::DemoteTo(halves, floats[0])))};
    }

private:
    ToFloats to_floats_;
};

template <typename Encoder, int Channels, bool Packed>
void write(const Encoding& encoding, SampleRows samples, int width, std::byte* out) {
    const typename Encoder::Tag d;
    using Element = hn::TFromD<typename Encoder::Tag>;

    const size_t channel_stride = encoding.surface.channel_stride / sizeof(Element);
    const Encoder encoders[] = {{encoding, 0}, {encoding, 1}, {encoding, 2}};

    for (ptrdiff_t next = 0; next < width; next += Encoder::kPixels) {
        // The last step overlaps the one before, so that nothing beyond the row is written.
        const ptrdiff_t x = std::min<ptrdiff_t>(next, width - Encoder::kPixels);
        const auto first = encoders[0](samples, x);
        const auto second = encoders[1](samples, x);
        const auto third = encoders[2](samples, x);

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

template <typename Encoder>
Writer writer_for(const Surface& surface) {
    if (surface.channels == 1)
        return write<Encoder, 1, false>;
    return surface.is_packed() ? write<Encoder, 3, true> : write<Encoder, 3, false>;
}

} // namespace writing

inline Writer choose_writer(const Encoding& encoding, int width, bool exact) {
    using namespace writing;
    const Surface& surface = encoding.surface;
    if (encoding.has_byte_mixes && width >= ToBytes::kPixels &&
        (!exact || encoding.bytes_are_levels))
        return surface.channels == 2 ? writing::write<ToBytes, 2, true>
                                     : writer_for<ToBytes>(surface);
    if (surface.type == DataType::Float32 && width >= ToFloats::kPixels)
        return writer_for<ToFloats>(surface);
    if (surface.type == DataType::Float16 && width >= ToHalves::kPixels &&
        (!exact || kRoundsHalves))
        return writer_for<ToHalves>(surface);
    return scalar_kernels().writer(encoding, width, exact);
}

} // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
