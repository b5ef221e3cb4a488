#include "preprocess/preprocessor.h"

namespace npu {

void Preprocessor::run(const Image& image, const Placement& placement,
                       const PixelSettings& settings, const InputFormat& input, std::byte* tensor) {
    if (placement.source.empty() || placement.target.empty())
        return;

    const FormatInfo& format = info_of(image.format);
    const int pass_count = Surface::count(input);

    // Each key is unset while its tables change, in case an allocation fails half-way.
    const std::tuple colors{image.format, image.colorimetry, settings, input};
    if (!(colors_ == colors)) {
        colors_.reset();
        placement_.reset();
        for (int i = 0; i < pass_count; ++i)
            passes_[i].set_colors(format.model, image.colorimetry, Surface::of(input, settings, i));
        colors_ = colors;
    }
    if (!(placement_ == placement)) {
        placement_.reset();
        for (int i = 0; i < pass_count; ++i)
            passes_[i].set_geometry(*kernels_, format, placement);
        placement_ = placement;
    }

    for (int i = 0; i < pass_count; ++i)
        passes_[i].run(image, tensor);
}

} // namespace npu
