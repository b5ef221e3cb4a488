#include "preprocess/pass.h"

#include <algorithm>

namespace npu {

namespace {

RowPair rows_at(const Plane& plane, const Tap& tap) {
    return {plane.data + tap.nearer * plane.stride, plane.data + tap.farther * plane.stride,
            tap.weight};
}

} // namespace

void Pass::set_colors(ColorModel model, const Colorimetry& colorimetry, const Surface& surface) {
    encoding_.update(model, colorimetry, surface);
}

void Pass::set_geometry(const Kernels& kernels, const FormatInfo& format,
                        const Placement& placement) {
    target_ = encoding_.surface.cover(placement.target);
    const int row_size = padded_width(target_.width);

    for (Source& source : sources_)
        source.resample = nullptr;
    for (int index = 0; index < 3; ++index) {
        const Component& component = format.components[encoding_.inputs[index]];
        const Bundle bundle = Bundle::of(format, component);
        Source& source = sources_[bundle.number];
        source.samples.resize(bundle.count * row_size);
        samples_[index] = &source.samples[bundle.index_of(component) * row_size];
        if (encoding_.needs(index) && !source.resample) {
            source.taps.update(bundle, placement, encoding_.surface);
            source.resample = kernels.resampler(source.taps);
        }
    }

    const bool is_copy =
        format.model != ColorModel::Yuv && placement.source.size() == placement.target.size();
    write_ = kernels.writer(encoding_, target_.width, is_copy);
}

void Pass::run(const Image& image, std::byte* tensor) {
    for (int y = 0; y < target_.height; ++y) {
        const int next = std::min(y + 1, target_.height - 1);
        for (Source& source : sources_) {
            if (!source.resample)
                continue;
            const Plane& plane = image.planes[source.taps.bundle.first.plane];
            source.resample(source.taps, rows_at(plane, source.taps.rows[y]),
                            rows_at(plane, source.taps.rows[next]), source.samples.data());
        }
        write_(encoding_, samples_, target_.width,
               tensor + encoding_.surface.offset_of(target_.x, target_.y + y));
    }
}

} // namespace npu
