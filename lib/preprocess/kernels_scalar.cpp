#include <cstring>

#include "preprocess/kernels.h"

namespace npu {

namespace {

/// Two weights of this many bits and a byte fill a word.
constexpr int kAxisBits = 12;

uint32_t axis_weight(int weight) {
    constexpr uint32_t kStep = 1 << (kWeightBits - kAxisBits);
    return (weight + kStep / 2) / kStep;
}

/// The result has kAxisBits more fractional bits.
uint32_t between(uint32_t nearer, uint32_t farther, uint32_t weight) {
    return (nearer << kAxisBits) + (farther - nearer) * weight;
}

template <int Components, int Spacing, bool BothColumns, bool BothRows>
void resample_rows(const Taps& taps, RowPair rows, RowPair next, int16_t* out) {
    const ptrdiff_t out_stride = padded_width(taps.columns.size());
    const uint32_t down = BothRows ? axis_weight(rows.weight) : 0;

    for (const Tap& tap : taps.columns) {
        __builtin_prefetch(next.nearer + tap.nearer);
        if (BothRows)
            __builtin_prefetch(next.farther + tap.nearer);

        const uint32_t across = BothColumns ? axis_weight(tap.weight) : 0;
        const uint8_t* corners[] = {rows.nearer + tap.nearer, rows.nearer + tap.farther,
                                    rows.farther + tap.nearer, rows.farther + tap.farther};
#pragma GCC unroll 3
        for (int i = 0; i < Components; ++i) {
            const auto at = [&](int corner) { return corners[corner][i * Spacing]; };
            const uint32_t sum =
                between(between(at(0), at(1), across), between(at(2), at(3), across), down);
            out[i * out_stride] = sum >> (2 * kAxisBits - kSampleBits);
        }
        ++out;
    }
}

template <int Components, int Spacing>
void resample(const Taps& taps, RowPair rows, RowPair next, int16_t* out) {
    if (rows.weight != 0)
        resample_rows<Components, Spacing, true, true>(taps, rows, next, out);
    else if (taps.weights != Weights::None)
        resample_rows<Components, Spacing, true, false>(taps, rows, next, out);
    else
        resample_rows<Components, Spacing, false, false>(taps, rows, next, out);
}

Resampler choose_resampler(const Taps& taps) {
    const Bundle& bundle = taps.bundle;
    if (bundle.count == 2)
        return bundle.spacing == 1 ? resample<2, 1> : resample<2, 2>;
    return bundle.count == 1 ? resample<1, 1> : resample<3, 1>;
}

template <size_t ElementSize, Mixing How, int Channels>
void write(const Encoding& encoding, SampleRows samples, int width, std::byte* out) {
    // In locals, which stores to the tensor cannot alias.
    std::array<uint32_t, 3> gains[Channels];
    uint32_t offsets[Channels];
    const std::byte* elements[Channels];
#pragma GCC unroll 3
    for (int c = 0; c < Channels; ++c) {
        const LevelTable& table = encoding.channels[c].table;
        gains[c] = table.gains;
        offsets[c] = table.offset;
        elements[c] = table.elements.data();
        // All channels have the same gain of luma, and so one product serves them.
        if (How == Mixing::Yuv)
            gains[c][0] = gains[0][0];
    }
    const size_t pixel_stride = encoding.surface.pixel_stride;
    const size_t channel_stride = encoding.surface.channel_stride;

    for (ptrdiff_t x = 0; x < width; ++x, out += pixel_stride) {
        const int inputs[] = {samples[0][x], samples[1][x], samples[2][x]};
#pragma GCC unroll 3
        for (int c = 0; c < Channels; ++c) {
            uint32_t sum = offsets[c];
#pragma GCC unroll 3
            for (int i = 0; i < 3; ++i)
                sum += uses(How, c, i) ? inputs[i] * gains[c][i] : 0;
            const size_t index = sum >> LevelTable::kFractionBits;
            std::memcpy(out + c * channel_stride, elements[c] + index * ElementSize, ElementSize);
        }
    }
}

template <size_t ElementSize>
Writer writer_for(const Encoding& encoding) {
    if (encoding.mixing == Mixing::Each)
        return write<ElementSize, Mixing::Each, 3>;
    if (encoding.mixing == Mixing::Yuv)
        return write<ElementSize, Mixing::Yuv, 3>;
    // Two channels are the chroma of an NV12 tensor, which is always bytes.
    return encoding.surface.channels == 2 ? write<1, Mixing::All, 2>
                                          : write<ElementSize, Mixing::All, 1>;
}

Writer choose_writer(const Encoding& encoding, int /*width*/, bool /*exact*/) {
    switch (size_of(encoding.surface.type)) {
    case 1:
        return writer_for<1>(encoding);
    case 2:
        return writer_for<2>(encoding);
    case 4:
        return writer_for<4>(encoding);
    default:
        return writer_for<8>(encoding);
    }
}

} // namespace

const Kernels& scalar_kernels() {
#ifdef NPU_WORD_SHORTCUT
    static constexpr Kernels kKernels{"scalar", choose_resampler, choose_writer, new_word_shortcut};
#else
    static constexpr Kernels kKernels{"scalar", choose_resampler, choose_writer, nullptr};
#endif
    return kKernels;
}

} // namespace npu
