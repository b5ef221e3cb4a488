#pragma once

#include "preprocess/kernels.h"

namespace npu {

/// Fills one surface row by row, so that what lies between frame and tensor stays in the cache.
class Pass {
public:
    void set_colors(const ColorMatrix& to_rgb, const Surface& surface);
    /// Must follow every set_colors().
    void set_geometry(const Kernels& kernels, const FormatInfo& format, const Placement& placement);

    void run(const Image& image, std::byte* tensor);

private:
    struct Source {
        int plane = 0;
        Taps taps;
        Resampler resample = nullptr; ///< Null for a component that no channel needs.
        std::vector<int16_t> samples;
    };

    Encoding encoding_;
    std::array<Source, 3> sources_;
    Rect target_; ///< In pixels of the surface.
    Writer write_ = nullptr;
};

} // namespace npu
