#include <sys/auxv.h>

#include "preprocess/byte_shortcut.h"
#include "preprocess/kernels.h"
#include "preprocess/thead/vectors.h"

namespace npu {

namespace {

/// Blends two rows whole, and gathers each component's results from that.
class GatheringResampler {
public:
    bool prepare(const Taps& taps) {
        first_ = taps.columns.front().lowest();
        const size_t bytes = taps.columns.back().highest() - first_ +
                             (taps.bundle.count - 1) * taps.bundle.spacing + 1;
        if (bytes < thead::least_count() || bytes * sizeof(uint16_t) > INT16_MAX)
            return false;
        blended_.resize(bytes);
        const size_t width = taps.columns.size();
        columns_.resize(3 * width);
        results_.resize(taps.bundle.count * width);
        for (size_t x = 0; x < width; ++x) {
            const Tap& tap = taps.columns[x];
            columns_[x] = (tap.nearer - first_) * sizeof(uint16_t);
            columns_[width + x] = (tap.farther - first_) * sizeof(uint16_t);
            columns_[2 * width + x] = tap.weight << (16 - kWeightBits);
        }
        const int times = taps.ratio == Ratio::Same ? 1 : taps.ratio == Ratio::Three ? 3 : 0;
        pick_step_ = times * taps.bundle.first.step;
        return true;
    }

    void run(const Taps& taps, const RowPair& rows, ByteRows& resampled) {
        const size_t width = taps.columns.size();
        const int share = (rows.weight + 64) >> (kWeightBits - 8);
        const uint8_t* nearer = rows.nearer + first_;
        const bool picks = share == 0 && pick_step_ > 0;
        // A whole weight is too much for a byte, but then both rows can be the same one.
        if (!picks)
            thead::blend(nearer, share > 0 ? rows.farther + first_ : nearer,
                         share > 0 ? share : 128, blended_.size(), blended_.data());

        const uint16_t* table = columns_.data();
        for (int i = 0; i < taps.bundle.count; ++i) {
            uint8_t* out = &results_[i * width];
            const int offset = i * taps.bundle.spacing;
            resampled[i] = out;
            if (!picks)
                thead::interpolate(&blended_[offset],
                                   {table, table + width, table + 2 * width, width}, out);
            else if (pick_step_ > 1)
                thead::pick(nearer + offset, pick_step_, width, out);
            else
                resampled[i] = nearer;
        }
    }

private:
    int first_ = 0;     ///< The first byte of a row that is read.
    int pick_step_ = 0; ///< Between samples that are results as they stand, if all are.
    std::vector<uint16_t> columns_;
    std::vector<uint16_t> blended_;
    std::vector<uint8_t> results_;
};

thead::Channel channel_of(const ByteEncoding& encoding, int c) {
    thead::Channel channel{};
    if (const auto& matrix = encoding.matrix) {
        const int gains[3][2] = {
            {matrix->first, 0}, {-matrix->middle[0], -matrix->middle[1]}, {0, matrix->last}};
        channel.mixes = true;
        channel.luma = matrix->luma;
        std::copy_n(gains[c], 2, channel.gains);
        channel.offset = matrix->offsets[c];
    }
    channel.scales = encoding.scales.has_value();
    if (channel.scales)
        channel.scale = (*encoding.scales)[c];
    channel.flip = encoding.flip;
    return channel;
}

template <int Channels, int Step>
void write(const ByteEncoding& encoding, const ByteRows& rows, int width, uint8_t* out,
           size_t channel_stride) {
    for (int c = 0; c < Channels; ++c) {
        const ByteRows own = encoding.matrix ? rows : ByteRows{rows[c]};
        thead::write(channel_of(encoding, c), own.data(), width, out + c * channel_stride, Step);
    }
}

ByteWriter writer_for(const ByteEncoding& /*encoding*/, const Surface& surface, int width) {
    if (static_cast<size_t>(width) < thead::least_count())
        return nullptr;
    if (surface.channels < 3)
        return surface.channels == 1 ? write<1, 1> : write<2, 2>;
    return surface.is_packed() ? write<3, 3> : write<3, 1>;
}

std::unique_ptr<Shortcut> new_shortcut() {
    return std::make_unique<ByteShortcut<GatheringResampler, writer_for>>();
}

} // namespace

const Kernels* thead_kernels() {
    // Only a kernel that saves the unit's registers reports it. Without one, any use would trap.
    static const bool is_there =
        (getauxval(AT_HWCAP) >> ('V' - 'A') & 1) && thead::follows_the_draft();
    static const Kernels kKernels{"XTheadVector", scalar_kernels().resampler,
                                  scalar_kernels().writer, new_shortcut};
    return is_there ? &kKernels : nullptr;
}

} // namespace npu
