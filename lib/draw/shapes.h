#pragma once

#include "draw/canvas.h"
#include "npu/results.h"

namespace npu::draw {

/// Draws the parts of results that are made of lines and dots.
class Shapes {
public:
    /// `canvas` must outlive this. `to_frame` leads from the results' pixels to its own.
    Shapes(const Canvas& canvas, const Transform& to_frame, int line_width)
        : canvas_(canvas), to_frame_(to_frame), line_width_(line_width) {}

    /// Its rotated box if it has one, or else the upright one.
    void outline(const Object& object) const;
    /// COCO's 17 keypoints are joined by limbs. Any other number are dots.
    void skeleton(const Object& object) const;
    /// It must not be empty.
    void trail(const Object& object) const;
    void zone(const Zone& zone) const;
    /// Around the arrow of a crossing line, in the canvas's pixels. Empty for other zones.
    Box arrow_bounds(const Zone& zone) const;

private:
    void path(const Point* points, size_t count, bool closed, int width, Color color) const;
    std::optional<Quad> inward_arrow(const Zone& zone) const;
    int lining_width() const { return line_width_ + (line_width_ + 1) / 2; }

    const Canvas& canvas_;
    Transform to_frame_;
    int line_width_;
};

} // namespace npu::draw
