#include "preprocess/narrowed_rows.h"

#include "media/deep_samples.h"

namespace npu {

namespace {

void narrow(DeepSamples samples, const uint8_t* __restrict from, uint8_t* __restrict to,
            ptrdiff_t first, ptrdiff_t end) {
    for (ptrdiff_t i = first; i < end; ++i)
        to[i] = samples.to_level(samples.load(from + i * DeepSamples::kBytes));
}

} // namespace

Bundle NarrowedRows::layout_of(Bundle deep) {
    deep.first.offset /= DeepSamples::kBytes;
    deep.first.step /= DeepSamples::kBytes;
    deep.spacing = std::max(1, deep.spacing / DeepSamples::kBytes);
    return deep;
}

RowPair NarrowedRows::of(const RowPair& deep, const FormatInfo& format, const Taps& taps) {
    const Tap& left = taps.columns.front();
    const Tap& right = taps.columns.back();
    const int first = std::min(left.nearer, left.farther);
    const int end =
        std::max(right.nearer, right.farther) + (taps.bundle.count - 1) * taps.bundle.spacing + 1;
    bytes_.resize(2 * end);

    uint8_t* nearer = bytes_.data();
    narrow(DeepSamples(format), deep.nearer, nearer, first, end);
    if (deep.farther == deep.nearer)
        return {nearer, nearer, deep.weight};
    narrow(DeepSamples(format), deep.farther, nearer + end, first, end);
    return {nearer, nearer + end, deep.weight};
}

} // namespace npu
