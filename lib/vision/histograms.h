#pragma once

#include "npu/results.h"
#include "vision/packed_copy.h"

namespace npu {

using LevelCounts = std::array<uint32_t, 256>;

/// One component of the visible part of a frame, where it lies.
struct Samples {
    const uint8_t* data;
    ptrdiff_t stride;
    int step;
    Size size;
    bool full_range; ///< If not, black is 16 and white is 235.

    const uint8_t* row(int y) const { return data + y * stride; }
};

/// That of a YUV or grey frame is as stored. That of RGB is BT.601's, and is put in `copy`.
Samples luma_of(const Image& frame, const Rect& visible, PackedCopy& copy);

LevelCounts count_levels(const Samples& samples);

/// Shares the levels out evenly among 1 to 256 bins.
Histogram to_histogram(std::string channel, const LevelCounts& counts, int bins);

/// Red, green and blue.
std::vector<Histogram> color_histograms(const Image& frame, const Rect& visible, int bins,
                                        PackedCopy& copy);

} // namespace npu
