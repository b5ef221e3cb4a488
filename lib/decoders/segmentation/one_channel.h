#pragma once

#include "decoders/common/pixel_map.h"

// A map of one channel is a mask, or the work of an ArgMax layer. No shape or type tells which.

namespace npu {

enum class Content {
    ZerosAndOnes, ///< These read the same as class numbers and as probabilities.
    ClassNumbers,
    Probabilities,
    Logits,
};

/// Judges by the values.
Content content_of(const PixelMap& map);

/// As content_of() would say, but quick enough for every frame.
bool holds_probabilities(const PixelMap& map);

/// Writes 1 for each cell whose real value reaches `threshold`, and 0 for the others.
void apply_threshold(const PixelMap& map, float threshold, uint8_t* ids);

/// Stops at a value that is not one of `class_count` numbers from 0, and returns it.
std::optional<float> copy_class_numbers(const PixelMap& map, int class_count, uint8_t* ids);

} // namespace npu
