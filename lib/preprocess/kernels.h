#pragma once

#include "preprocess/encoding.h"
#include "preprocess/taps.h"

namespace npu {

/// The two rows of a plane that one row of results lies between.
struct RowPair {
    const uint8_t* nearer;
    const uint8_t* farther;
    int weight; ///< As in Tap.
};

/// One row of each input of an Encoding, with kSampleBits fractional bits.
using SampleRows = std::array<const int16_t*, 3>;

/// Interpolates one row of each component of a bundle, and may prefetch `next`. The results follow
/// one another at intervals of padded_width().
using Resampler = void (*)(const Taps& taps, RowPair rows, RowPair next, int16_t* out);

/// Converts, normalises and stores exactly `width` pixels.
using Writer = void (*)(const Encoding& encoding, SampleRows samples, int width, std::byte* out);

/// The row functions of one instruction set. Vector kernels pass on to the scalar ones whatever
/// they cannot do themselves.
struct Kernels {
    const char* name;
    Resampler (*resampler)(const Taps& taps);
    /// With `exact`, whole levels must come out just as the encoding's tables have them.
    Writer (*writer)(const Encoding& encoding, int width, bool exact);
};

/// Integer arithmetic only, for cores without a vector unit.
const Kernels& scalar_kernels();

/// The fastest that this processor runs.
const Kernels& best_kernels();

} // namespace npu
