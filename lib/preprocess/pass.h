#pragma once

#include "preprocess/kernels.h"
#include "preprocess/narrowed_rows.h"

namespace npu {

/// Fills one surface row by row, so that what lies between frame and tensor stays in the cache.
/// Only a picture that must be turned is kept whole on the way, at the tensor's size.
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
        NarrowedRows narrowed;
        std::vector<int16_t> unturned; ///< All rows of `samples`, as they lie in the frame.
    };

    /// Gives row `y` of the resized picture, which is not yet turned.
    void resample(Source& source, const Image& image, int y, int16_t* out) const;
    void run_turned(const Image& image, std::byte* tensor);
    void write_row(int y, std::byte* tensor) const;

    Encoding encoding_;
    std::array<Source, 3> sources_; ///< One per bundle.
    SampleRows samples_{};
    Rect target_; ///< In pixels of the surface.
    Turn turn_;
    bool is_deep_ = false;
    Writer write_ = nullptr;
};

} // namespace npu
