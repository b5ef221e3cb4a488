#pragma once

#include "media/input.h"

namespace npu {

struct Likeness {
    float mean_error = 0; ///< In a pixel's levels, of 255.
    bool agrees = false;
    /// The picture has enough contrast and colour for a shift or a swap of channels to show.
    bool is_telling = false;
};

/// Compares two planar or packed inputs of three byte channels. Scalers filter differently, so only
/// the means of small blocks count.
Likeness compare_inputs(const std::byte* expected, const std::byte* actual,
                        const InputFormat& input, const PixelSettings& pixels);

} // namespace npu
