#include "preprocess/pass.h"

#include <algorithm>
#include <utility>

namespace npu {

namespace {

/// The placement for the picture before it is turned. Its target lies on a grid of its own, and
/// shares that grid's cells as the real one shares the surface's.
Placement before_turn(const Placement& placement, const Surface& surface) {
    if (placement.turn.is_none())
        return placement;
    const int cell = 1 << surface.shift;
    const Rect& target = placement.target;
    const Rect grid = surface.cover(target);
    const Rect on_grid{target.x % cell, target.y % cell, target.width, target.height};
    return {placement.source,
            placement.turn.inverse().of(on_grid, {grid.width * cell, grid.height * cell})};
}

} // namespace

void Pass::set_colors(ColorModel model, const Colorimetry& colorimetry, const Surface& surface) {
    encoding_.update(model, colorimetry, surface);
}

void Pass::set_geometry(const Kernels& kernels, const FormatInfo& format,
                        const Placement& placement) {
    target_ = encoding_.surface.cover(placement.target);
    turn_ = placement.turn;
    is_deep_ = format.is_deep();
    const Placement unturned = before_turn(placement, encoding_.surface);
    is_exact_ = format.model != ColorModel::Yuv && unturned.source.size() == unturned.target.size();

    for (Source& source : sources_)
        source.is_needed = false;
    for (int index = 0; index < 3; ++index) {
        const Component& component = format.components[encoding_.inputs[index]];
        const Bundle bundle = Bundle::of(format, component);
        inputs_[index] = {bundle.number, bundle.index_of(component)};
        Source& source = sources_[bundle.number];
        source.samples.resize(bundle.count * padded_width(target_.width));
        if (encoding_.needs(index) && !std::exchange(source.is_needed, true))
            source.taps.update(is_deep_ ? NarrowedRows::layout_of(bundle) : bundle, unturned,
                               encoding_.surface);
    }
    way_ = choose_way(kernels);
    if (way_ == Way::Rows)
        prepare_rows(kernels);
}

Pass::Way Pass::choose_way(const Kernels& kernels) {
    if (is_deep_ || !turn_.is_none() || size_of(encoding_.surface.type) > 1)
        return Way::Rows;
    if (copy_.prepare(route()))
        return Way::Copy;
    if (!shortcut_ && kernels.new_shortcut)
        shortcut_ = kernels.new_shortcut();
    return shortcut_ && shortcut_->prepare(route()) ? Way::Shortcut : Way::Rows;
}

Route Pass::route() const {
    Route route{encoding_, {}, target_, is_exact_};
    for (int index = 0; index < 3; ++index) {
        if (encoding_.needs(index))
            route.inputs[index] = {&sources_[inputs_[index].source].taps, inputs_[index].index};
    }
    return route;
}

void Pass::prepare_rows(const Kernels& kernels) {
    for (Source& source : sources_) {
        if (source.is_needed) {
            source.taps.find_windows();
            source.resample = kernels.resampler(source.taps);
        }
    }
    for (int index = 0; index < 3; ++index) {
        const Input& input = inputs_[index];
        samples_[index] =
            &sources_[input.source].samples[input.index * padded_width(target_.width)];
    }
    write_ = kernels.writer(encoding_, target_.width, is_exact_);
}

inline void Pass::resample(Source& source, const Image& image, int y, int16_t* out) const {
    const Taps& taps = source.taps;
    const RowPair rows = RowPair::of(image, taps, y);
    if (is_deep_) {
        const RowPair bytes = source.narrowed.of(rows, info_of(image.format), taps);
        source.resample(taps, bytes, bytes, out);
    } else {
        const int next = std::min<int>(y + 1, taps.rows.size() - 1);
        source.resample(taps, rows, RowPair::of(image, taps, next), out);
    }
}

inline void Pass::write_row(int y, std::byte* tensor) const {
    write_(encoding_, samples_, target_.width,
           tensor + encoding_.surface.offset_of(target_.x, target_.y + y));
}

void Pass::run(const Image& image, std::byte* tensor) {
    if (way_ == Way::Copy)
        return copy_.run(route(), image, tensor);
    if (way_ == Way::Shortcut)
        return shortcut_->run(route(), image, tensor);
    if (!turn_.is_none())
        return run_turned(image, tensor);
    for (int y = 0; y < target_.height; ++y) {
        for (Source& source : sources_) {
            if (source.is_needed)
                resample(source, image, y, source.samples.data());
        }
        write_row(y, tensor);
    }
}

void Pass::run_turned(const Image& image, std::byte* tensor) {
    const Size size = turn_.of(target_.size());
    const ptrdiff_t row_size = padded_width(size.width);
    // Rows a power of two apart would evict each other as a column is read.
    const auto stride_of = [&](const Source& source) {
        return (source.taps.bundle.count * row_size / Windows::kPadding | 1) * Windows::kPadding;
    };
    for (Source& source : sources_) {
        if (!source.is_needed)
            continue;
        source.unturned.resize(size.height * stride_of(source));
        for (int y = 0; y < size.height; ++y)
            resample(source, image, y, &source.unturned[y * stride_of(source)]);
    }

    for (int y = 0; y < target_.height; ++y) {
        for (Source& source : sources_) {
            if (!source.is_needed)
                continue;
            const Turn::Walk walk = turn_.walk(size, stride_of(source));
            for (int index = 0; index < source.taps.bundle.count; ++index) {
                const int16_t* from = &source.unturned[index * row_size + walk.index_of(0, y)];
                int16_t* to = &source.samples[index * padded_width(target_.width)];
                for (int x = 0; x < target_.width; ++x)
                    to[x] = from[x * walk.step_x];
            }
        }
        write_row(y, tensor);
    }
}

} // namespace npu
