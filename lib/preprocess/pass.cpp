#include "preprocess/pass.h"

#include <algorithm>

namespace npu {

namespace {

RowPair rows_at(const Plane& plane, const Tap& tap) {
    return {plane.data + tap.nearer * plane.stride, plane.data + tap.farther * plane.stride,
            tap.weight};
}

} // namespace

void Pass::set_colors(const ColorMatrix& to_rgb, const Surface& surface) {
    encoding_.update(to_rgb, surface);
}

void Pass::set_geometry(const Kernels& kernels, const FormatInfo& format,
                        const Placement& placement) {
    target_ = encoding_.surface.cover(placement.target);
    for (int index = 0; index < 3; ++index) {
        const Component& component = format.components[index];
        Source& source = sources_[index];
        source.plane = component.plane;
        source.samples.resize(padded_width(target_.width));
        source.resample = nullptr;
        if (encoding_.needs(index)) {
            source.taps.update(component, placement, encoding_.surface);
            source.resample = kernels.resampler(source.taps);
        }
    }

    const bool is_copy =
        format.model != ColorModel::Yuv && placement.source.size() == placement.target.size();
    write_ = kernels.writer(encoding_, target_.width, is_copy);
}

void Pass::run(const Image& image, std::byte* tensor) {
    const SampleRows samples{sources_[0].samples.data(), sources_[1].samples.data(),
                             sources_[2].samples.data()};
    for (int y = 0; y < target_.height; ++y) {
        const int next = std::min(y + 1, target_.height - 1);
        for (Source& source : sources_) {
            if (!source.resample)
                continue;
            const Plane& plane = image.planes[source.plane];
            source.resample(source.taps, rows_at(plane, source.taps.rows[y]),
                            rows_at(plane, source.taps.rows[next]), source.samples.data());
        }
        write_(encoding_, samples, target_.width,
               tensor + encoding_.surface.offset_of(target_.x, target_.y + y));
    }
}

} // namespace npu
