#include <cstring>

#include "preprocess/kernels.h"

namespace npu {

namespace {

int along(const uint8_t* row, const Tap& tap) {
    const int nearer = row[tap.nearer];
    return (nearer << kSampleBits) +
           (((row[tap.farther] - nearer) * tap.weight) >> (kWeightBits - kSampleBits));
}

template <int Components, bool BothRows>
void resample_rows(const Taps& taps, RowPair rows, int16_t* out) {
    const int out_stride = padded_width(taps.columns.size());
    const int spacing = taps.bundle.spacing;
    for (const Tap& tap : taps.columns) {
        for (int i = 0; i < Components; ++i) {
            int result = along(rows.nearer + i * spacing, tap);
            if constexpr (BothRows) {
                const int other = along(rows.farther + i * spacing, tap);
                result += ((other - result) * rows.weight) >> kWeightBits;
            }
            out[i * out_stride] = result;
        }
        ++out;
    }
}

template <int Components>
void resample(const Taps& taps, RowPair rows, RowPair /*next*/, int16_t* out) {
    if (rows.weight == 0)
        resample_rows<Components, false>(taps, rows, out);
    else
        resample_rows<Components, true>(taps, rows, out);
}

/// One channel's constants, in locals that stores to the tensor cannot alias.
class Channel {
public:
    Channel(const Encoding& encoding, int c)
        : gains_{encoding.channels[c].level.gains[0], encoding.channels[c].level.gains[1],
                 encoding.channels[c].level.gains[2]},
          offset_(encoding.channels[c].level.offset * (1 << (kSumBits - kLevelBits)) +
                  (1 << (kSumBits - 1))),
          table_(encoding.channels[c].table.data()) {}

    template <size_t ElementSize>
    void write(int a, int b, int c, std::byte* out) const {
        const int level = (offset_ + a * gains_[0] + b * gains_[1] + c * gains_[2]) >> kSumBits;
        // One rarely taken branch is cheaper than clamping every level.
        if (__builtin_expect(static_cast<unsigned>(level) > 255, 0))
            std::memcpy(out, table_ + (level < 0 ? 0 : 255 * ElementSize), ElementSize);
        else
            std::memcpy(out, table_ + level * ElementSize, ElementSize);
    }

private:
    static constexpr int kSumBits = kSampleBits + kGainBits;

    int gains_[3];
    int offset_;
    const std::byte* table_;
};

template <size_t ElementSize, int Channels>
void write(const Encoding& encoding, SampleRows samples, int width, std::byte* out) {
    const size_t pixel_stride = encoding.surface.pixel_stride;
    const size_t channel_stride = encoding.surface.channel_stride;
    const Channel channels[] = {{encoding, 0}, {encoding, 1}, {encoding, 2}};

    for (int x = 0; x < width; ++x, out += pixel_stride) {
        const int a = samples[0][x];
        const int b = samples[1][x];
        const int c = samples[2][x];
        for (int i = 0; i < Channels; ++i)
            channels[i].write<ElementSize>(a, b, c, out + i * channel_stride);
    }
}

template <size_t ElementSize>
Writer writer_for(const Surface& surface) {
    constexpr Writer kByChannels[] = {write<ElementSize, 1>, write<ElementSize, 2>,
                                      write<ElementSize, 3>};
    return kByChannels[surface.channels - 1];
}

Resampler choose_resampler(const Taps& taps) {
    constexpr Resampler kByComponents[] = {resample<1>, resample<2>, resample<3>};
    return kByComponents[taps.bundle.count - 1];
}

Writer choose_writer(const Encoding& encoding, int /*width*/, bool /*exact*/) {
    switch (size_of(encoding.surface.type)) {
    case 1:
        return writer_for<1>(encoding.surface);
    case 2:
        return writer_for<2>(encoding.surface);
    case 4:
        return writer_for<4>(encoding.surface);
    default:
        return writer_for<8>(encoding.surface);
    }
}

} // namespace

const Kernels& scalar_kernels() {
    static constexpr Kernels kKernels{"scalar", choose_resampler, choose_writer};
    return kKernels;
}

} // namespace npu
