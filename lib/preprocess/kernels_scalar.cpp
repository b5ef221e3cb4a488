#include <algorithm>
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
    for (const Tap tap : taps.columns) {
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

template <size_t ElementSize>
void write(const Encoding& encoding, SampleRows samples, int width, std::byte* out) {
    constexpr int kSumBits = kSampleBits + kGainBits;
    const size_t pixel_stride = encoding.surface.pixel_stride;

    for (int c = 0; c < encoding.surface.channels; ++c) {
        const Encoding::Channel& channel = encoding.channels[c];
        const std::array<int16_t, 3> gains = channel.level.gains;
        const int offset =
            channel.level.offset * (1 << (kSumBits - kLevelBits)) + (1 << (kSumBits - 1));
        const std::byte* table = channel.table.data();
        std::byte* element = out + c * encoding.surface.channel_stride;

        for (int x = 0; x < width; ++x, element += pixel_stride) {
            const int sum = offset + samples[0][x] * gains[0] + samples[1][x] * gains[1] +
                            samples[2][x] * gains[2];
            const int level = std::clamp(sum >> kSumBits, 0, 255);
            std::memcpy(element, table + level * ElementSize, ElementSize);
        }
    }
}

Resampler choose_resampler(const Taps& taps) {
    constexpr Resampler kByComponents[] = {resample<1>, resample<2>, resample<3>};
    return kByComponents[taps.bundle.count - 1];
}

Writer choose_writer(const Encoding& encoding, int /*width*/, bool /*exact*/) {
    switch (size_of(encoding.surface.type)) {
    case 1:
        return write<1>;
    case 2:
        return write<2>;
    case 4:
        return write<4>;
    default:
        return write<8>;
    }
}

} // namespace

const Kernels& scalar_kernels() {
    static constexpr Kernels kKernels{"scalar", choose_resampler, choose_writer};
    return kKernels;
}

} // namespace npu
