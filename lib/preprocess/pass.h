#pragma once

#include "preprocess/kernels.h"
#include "preprocess/narrowed_rows.h"
#include "preprocess/row_copy.h"

namespace npu {

/// Fills one surface row by row, so that what lies between frame and tensor stays in the cache.
/// Only a picture that must be turned is kept whole on the way, at the tensor's size. A shortcut
/// does the work instead where there is one.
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
        bool is_needed = false;
        Resampler resample = nullptr;
        std::vector<int16_t> samples;
        NarrowedRows narrowed;
        std::vector<int16_t> unturned; ///< All rows of `samples`, as they lie in the frame.
    };

    enum class Way { Rows, Copy, Shortcut };

    struct Input {
        int source = 0;
        int index = 0; ///< Within its bundle.
    };

    Way choose_way(const Kernels& kernels);
    Route route() const;
    void prepare_rows(const Kernels& kernels);

    /// Gives row `y` of the resized picture, which is not yet turned.
    void resample(Source& source, const Image& image, int y, int16_t* out) const;
    void run_turned(const Image& image, std::byte* tensor);
    void write_row(int y, std::byte* tensor) const;

    Encoding encoding_;
    std::array<Source, 3> sources_; ///< One per bundle.
    std::array<Input, 3> inputs_;
    SampleRows samples_{};
    Rect target_; ///< In pixels of the surface.
    Turn turn_;
    bool is_deep_ = false;
    bool is_exact_ = false; ///< As in Route.
    Way way_ = Way::Rows;
    Writer write_ = nullptr;
    RowCopy copy_;
    std::unique_ptr<Shortcut> shortcut_;
};

} // namespace npu
