#pragma once

#include "core/image.h"
#include "core/input.h"

namespace npu {

/// Turns pixels into a model's input. For one thread at a time.
class Preprocessor {
public:
    /// Writes `placement.target` only. Both rectangles must lie within their pictures.
    void run(const Image& image, const Placement& placement, const PixelSettings& settings,
             const InputFormat& input, std::byte* tensor);
};

/// Writes every pixel that run() leaves alone.
void fill_padding(const Rect& target, const PixelSettings& settings, const InputFormat& input,
                  std::byte* tensor);

} // namespace npu
