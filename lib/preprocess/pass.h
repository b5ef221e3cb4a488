#pragma once

#include "preprocess/kernels.h"

namespace npu {

/// Fills one surface row by row, so that what lies between frame and tensor stays in the cache.
class Pass {
public:
    Pass() = default;
    // A copy would point into the original's rows.
    Pass(Pass&&) = default;
    Pass& operator=(Pass&&) = default;

    void set_colors(ColorModel model, const Colorimetry& colorimetry, const Surface& surface);
    /// Must follow every set_colors().
    void set_geometry(const Kernels& kernels, const FormatInfo& format, const Placement& placement);

    void run(const Image& image, std::byte* tensor);

private:
    struct Source {
        Taps taps;
        Resampler resample = nullptr; ///< Null if no channel needs these components.
        std::vector<int16_t> samples;
    };

    Encoding encoding_;
    std::array<Source, 3> sources_; ///< One per bundle.
    SampleRows samples_{};
    Rect target_; ///< In pixels of the surface.
    Writer write_ = nullptr;
};

} // namespace npu
