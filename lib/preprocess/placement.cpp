#include "preprocess/placement.h"

#include <algorithm>
#include <cmath>

namespace npu {

namespace {

int to_pixels(double length, bool truncate, int limit) {
    // nearbyint sends halves to the even side, as the Python of the training code does. The
    // nudge keeps the side that fits exactly from losing a pixel to rounding error.
    const double whole = truncate ? std::floor(length + 1e-9) : std::nearbyint(length);
    return static_cast<int>(std::clamp<double>(whole, 1, limit));
}

Rect centred(const Size& size, const Rect& outer) {
    return {outer.x + (outer.width - size.width) / 2, outer.y + (outer.height - size.height) / 2,
            size.width, size.height};
}

Placement fit(const Rect& region, double pixel_aspect, const Size& input, ResizeMode mode) {
    const Rect whole{0, 0, input.width, input.height};
    if (mode == ResizeMode::Stretch)
        return {region, whole};

    const double shown_width = region.width * pixel_aspect;
    const double fit_x = input.width / shown_width;
    const double fit_y = static_cast<double>(input.height) / region.height;

    if (mode == ResizeMode::Crop) {
        const double ratio = std::max(fit_x, fit_y);
        const Size kept{to_pixels(input.width / ratio / pixel_aspect, false, region.width),
                        to_pixels(input.height / ratio, false, region.height)};
        return {centred(kept, region), whole};
    }

    const double ratio = std::min(fit_x, fit_y);
    const bool truncate = mode != ResizeMode::Letterbox;
    const Size scaled{to_pixels(shown_width * ratio, truncate, input.width),
                      to_pixels(region.height * ratio, truncate, input.height)};
    if (mode == ResizeMode::TopLeft)
        return {region, {0, 0, scaled.width, scaled.height}};
    return {region, centred(scaled, whole)};
}

} // namespace

Placement place(const Rect& region, double pixel_aspect, const Size& input, ResizeMode mode,
                const Turn& turn) {
    const Size turned = turn.of(region.size());
    const Placement fitted = fit({0, 0, turned.width, turned.height},
                                 turn.swaps_axes ? 1 / pixel_aspect : pixel_aspect, input, mode);
    const Rect part = turn.inverse().of(fitted.source, turned);
    return {{region.x + part.x, region.y + part.y, part.width, part.height}, fitted.target, turn};
}

} // namespace npu
