#include "preprocess/neon/writer.h"

#include "preprocess/neon/blocks.h"

namespace npu::neon {

namespace {

// A source gives the levels of three channels, with the bits of its kFlip inverted.

class Levels {
public:
    static constexpr uint8_t kFlip = 0;

    explicit Levels(const ByteEncoding& /*encoding*/) {}

    uint8x16x3_t operator()(uint8x16_t first, uint8x16_t second, uint8x16_t third) const {
        return {{first, second, third}};
    }
};

class Mixed {
public:
    static constexpr uint8_t kFlip = 0x80;

    explicit Mixed(const ByteEncoding& encoding) : Mixed(*encoding.matrix) {}

    [[gnu::always_inline]] uint8x16x3_t operator()(uint8x16_t y, uint8x16_t a, uint8x16_t b) const {
        const Sums low = mix<false>(y, a, b);
        const Sums high = mix<true>(y, a, b);
        return {{to_bytes(low.first, high.first), to_bytes(low.middle, high.middle),
                 to_bytes(low.last, high.last)}};
    }

private:
    struct Sums {
        uint16x8_t first, middle, last;
    };

    explicit Mixed(const ByteEncoding::Matrix& matrix)
        : luma_(matrix.luma), first_(matrix.first), middle_a_(matrix.middle[0]),
          middle_b_(matrix.middle[1]),
          last_(matrix.last), offsets_{vdupq_n_u16(-2 * matrix.offsets[0]),
                                       vdupq_n_u16(matrix.offsets[1] - matrix.offsets[0]),
                                       vdupq_n_u16(matrix.offsets[2] - matrix.offsets[0])} {}

    template <bool Upper>
    [[gnu::always_inline]] Sums mix(uint8x16_t y, uint8x16_t a, uint8x16_t b) const {
        const uint16x8_t luma = vhsubq_u16(luma_.times<Upper>(y), offsets_.first);
        return {
            first_.added<Upper>(luma, a),
            middle_b_.taken<Upper>(middle_a_.taken<Upper>(vaddq_u16(luma, offsets_.middle), a), b),
            last_.added<Upper>(vaddq_u16(luma, offsets_.last), b)};
    }

    static uint8x16_t to_bytes(uint16x8_t low, uint16x8_t high) {
        constexpr int kBits = ByteEncoding::kFractionBits;
#ifdef __arm__
        // GCC would copy one half of the result into place.
        uint8x16_t bytes;
        asm("vqrshrn.s16 %e0, %q1, %3\n\tvqrshrn.s16 %f0, %q2, %3"
            : "=&w"(bytes)
            : "w"(low), "w"(high), "i"(kBits));
        return bytes;
#else
        return vreinterpretq_u8_s8(vcombine_s8(vqrshrn_n_s16(vreinterpretq_s16_u16(low), kBits),
                                               vqrshrn_n_s16(vreinterpretq_s16_u16(high), kBits)));
#endif
    }

    Gain luma_, first_, middle_a_, middle_b_, last_;
    /// The first is taken from twice the luma, in the instruction that halves it. The others are
    /// what their channels need beyond that.
    Sums offsets_;
};

// A quantiser turns what a source gives for one channel into elements.

class Kept {
public:
    Kept(const ByteEncoding& /*encoding*/, int /*channel*/, uint8_t /*flip*/) {}

    uint8x16_t operator()(uint8x16_t levels) const { return levels; }
};

class Flipped {
public:
    Flipped(const ByteEncoding& /*encoding*/, int /*channel*/, uint8_t /*flip*/) {}

    uint8x16_t operator()(uint8x16_t levels) const { return veorq_u8(levels, vdupq_n_u8(0x80)); }
};

/// For a source of signed levels.
template <bool Rounds>
class Shifted {
public:
    Shifted(const ByteEncoding& encoding, int /*channel*/, uint8_t /*flip*/)
        : leftwards_(vdupq_n_s8(-encoding.shift->bits)),
          offset_(vdupq_n_s8(encoding.shift->offset)) {}

    uint8x16_t operator()(uint8x16_t levels) const {
        const int8x16_t centred = vreinterpretq_s8_u8(levels);
        return vreinterpretq_u8_s8(vqaddq_s8(
            Rounds ? vrshlq_s8(centred, leftwards_) : vshlq_s8(centred, leftwards_), offset_));
    }

private:
    int8x16_t leftwards_, offset_;
};

class Scaled {
public:
    Scaled(const ByteEncoding& encoding, int channel, uint8_t flip)
        : flip_(flip), highest_(vdupq_n_u8((*encoding.scales)[channel].highest)),
          gain_((*encoding.scales)[channel].gain),
          offset_(vdupq_n_u16((*encoding.scales)[channel].offset)) {}

    uint8x16_t operator()(uint8x16_t levels) const {
        levels = vminq_u8(flip_ ? veorq_u8(levels, vdupq_n_u8(0x80)) : levels, highest_);
        return vcombine_u8(vaddhn_u16(gain_.times<false>(levels), offset_),
                           vaddhn_u16(gain_.times<true>(levels), offset_));
    }

private:
    uint8_t flip_;
    uint8x16_t highest_;
    Gain gain_;
    uint16x8_t offset_;
};

template <typename Source, typename Quantiser, int Channels, bool Packed>
void write(const ByteEncoding& encoding, const ByteRows& rows, int width, uint8_t* out,
           size_t channel_stride) {
    const Source source(encoding);
    const Quantiser to_first(encoding, 0, Source::kFlip);
    const Quantiser to_second(encoding, 1, Source::kFlip);
    const Quantiser to_third(encoding, 2, Source::kFlip);

    const auto body = [&](bool /*begins*/, const uint8_t* y, const uint8_t* a, const uint8_t* b,
                          uint8_t* to, [[maybe_unused]] uint8_t* second_plane,
                          [[maybe_unused]] uint8_t* third_plane) __attribute__((always_inline)) {
        const uint8x16x3_t levels = source(vld1q_u8(y), vld1q_u8(a), vld1q_u8(b));
        const uint8x16_t first = to_first(levels.val[0]);
        const uint8x16_t second = to_second(levels.val[1]);
        const uint8x16_t third = to_third(levels.val[2]);
        if constexpr (Channels == 1) {
            vst1q_u8(to, first);
        } else if constexpr (Channels == 2) {
            vst2q_u8(to, (uint8x16x2_t{{first, second}}));
        } else if constexpr (Packed) {
            vst3q_u8(to, (uint8x16x3_t{{first, second, third}}));
        } else {
            vst1q_u8(to, first);
            vst1q_u8(second_plane, second);
            vst1q_u8(third_plane, third);
        }
    };
    for_each_vector<1>(width, body, row(rows[0]), row(rows[1]), row(rows[2]),
                       row < Packed ? Channels : 1 > (out), row(out + channel_stride),
                       row(out + 2 * channel_stride));
}

template <typename Source, bool Packed>
ByteWriter writer_of_colors(const ByteEncoding& encoding) {
    if constexpr (Source::kFlip != 0) {
        if (encoding.shift)
            return encoding.shift->rounds ? write<Source, Shifted<true>, 3, Packed>
                                          : write<Source, Shifted<false>, 3, Packed>;
    }
    if (encoding.scales)
        return write<Source, Scaled, 3, Packed>;
    return encoding.flip == Source::kFlip ? write<Source, Kept, 3, Packed>
                                          : write<Source, Flipped, 3, Packed>;
}

} // namespace

ByteWriter writer_for(const ByteEncoding& encoding, const Surface& surface, int width) {
    if (width < kLanes)
        return nullptr;
    if (surface.channels == 1)
        return encoding.flip ? write<Levels, Flipped, 1, false> : write<Levels, Kept, 1, false>;
    // The chroma of an NV12 tensor, which is never signed.
    if (surface.channels == 2)
        return write<Levels, Kept, 2, true>;
    if (surface.is_packed())
        return encoding.matrix ? writer_of_colors<Mixed, true>(encoding)
                               : writer_of_colors<Levels, true>(encoding);
    return encoding.matrix ? writer_of_colors<Mixed, false>(encoding)
                           : writer_of_colors<Levels, false>(encoding);
}

} // namespace npu::neon
