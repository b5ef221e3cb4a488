#pragma once

#include "preprocess/byte_shortcut.h"

namespace npu::neon {

/// Resamples where all weights are quarters, by averages alone. It blends two rows while it parts
/// their components, and then narrows each. A step that has nothing to do is left out.
class WholeRatios {
public:
    using Splitter = void (*)(const uint8_t* nearer, const uint8_t* farther, ptrdiff_t count,
                              uint8_t* out, ptrdiff_t out_stride);
    using Splitters = std::array<Splitter, 3>; ///< For weights of 0, 1 and 2 quarters.
    using Narrower = void (*)(const uint8_t* from, ptrdiff_t width, uint8_t* out);

    bool prepare(const Taps& taps);
    void run(const Taps& taps, const RowPair& rows, ByteRows& resampled);

private:
    Splitters split_{};
    Narrower narrow_ = nullptr;
    std::vector<uint8_t> parted_;
    std::vector<uint8_t> narrowed_;
};

} // namespace npu::neon
