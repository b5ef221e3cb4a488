#pragma once

#include <optional>
#include <tuple>

#include "media/input.h"
#include "npu/image.h"
#include "preprocess/pass.h"

namespace npu {

/// Turns pixels into a model's input. It keeps its tables between calls, and allocates only for a
/// new format, a new kind of ratio, or a picture larger than any before. For one thread at a time.
class Preprocessor {
public:
    Preprocessor() : Preprocessor(best_kernels()) {}
    explicit Preprocessor(const Kernels& kernels) : kernels_(&kernels) {}

    /// Writes `placement.target` only. Both rectangles must lie within their pictures.
    void run(const Image& image, const Placement& placement, const PixelSettings& settings,
             const InputFormat& input, std::byte* tensor);

private:
    const Kernels* kernels_;
    std::array<Pass, 2> passes_; ///< One per surface.

    // What the passes are set up for.
    std::optional<std::tuple<PixelFormat, Colorimetry, PixelSettings, InputFormat>> colors_;
    std::optional<Placement> placement_;
};

/// Writes every pixel that run() leaves alone.
void fill_padding(const Rect& target, const PixelSettings& settings, const InputFormat& input,
                  std::byte* tensor);

} // namespace npu
