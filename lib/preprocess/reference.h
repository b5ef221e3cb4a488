#pragma once

#include "media/input.h"
#include "npu/image.h"

namespace npu {

/// Defines what Preprocessor::run() computes: pixel by pixel, in floating point, and slowly.
void preprocess_reference(const Image& image, const Placement& placement,
                          const PixelSettings& settings, const InputFormat& input,
                          std::byte* tensor);

} // namespace npu
