#pragma once

#include <memory>

#include "preprocess/shortcut.h"

namespace npu {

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
    std::unique_ptr<Shortcut> (*new_shortcut)(); ///< Null if it has none.
};

// Each is built only for the processors that take it.
std::unique_ptr<Shortcut> new_neon_shortcut();
std::unique_ptr<Shortcut> new_word_shortcut();

/// Integer arithmetic only, for cores without a vector unit.
const Kernels& scalar_kernels();

/// Null without the vector unit of a C906. Built only by compilers that know it.
const Kernels* thead_kernels();

/// The fastest that this processor runs.
const Kernels& best_kernels();

} // namespace npu
