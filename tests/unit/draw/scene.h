#pragma once

#include <algorithm>
#include <cmath>

#include "draw/overlay.h"
#include "support/test_image.h"

namespace npu::test {

inline float distance(const Rgb& a, const Rgb& b) {
    return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

inline bool contains(const Rect& outer, const Rect& inner) {
    return intersect(outer, inner) == inner;
}

inline OverlayStyle boxes_only(int line_width) {
    OverlayStyle style;
    style.line_width = line_width;
    style.show_labels = false;
    style.show_scores = false;
    return style;
}

inline Results one_object(const Box& box, const std::string& label = "cat", float score = 0.5F,
                          int class_id = 0) {
    return {{{{class_id, label, score}, box}}, {}, {}};
}

/// A frame to draw on. It starts as zero bytes, which no colour of the overlay is, bar the black of
/// RGB and grey frames.
class Scene : public TestImage {
public:
    using TestImage::TestImage;

    Rect whole() const { return {0, 0, image().size.width, image().size.height}; }

    void draw(const Results& results, const OverlayStyle& style = {}) const {
        Overlay(style).draw(image(), whole(), results);
    }

    bool drawn(int x, int y) const {
        const auto& components = info_of(image().format).components;
        return std::any_of(components.begin(), components.end(),
                           [&](const Component& c) { return level_at(image(), c, x, y) != 0; });
    }

    /// The smallest rectangle that holds every drawn pixel.
    Rect drawn_bounds() const {
        int left = image().size.width;
        int top = image().size.height;
        int right = 0;
        int bottom = 0;
        for (int y = 0; y < image().size.height; ++y) {
            for (int x = 0; x < image().size.width; ++x) {
                if (!drawn(x, y))
                    continue;
                left = std::min(left, x);
                top = std::min(top, y);
                right = std::max(right, x + 1);
                bottom = y + 1;
            }
        }
        return right > 0 ? Rect{left, top, right - left, bottom - top} : Rect{};
    }
};

} // namespace npu::test
