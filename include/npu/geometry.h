#pragma once

#include <array>
#include <iosfwd>

namespace npu {

struct Size {
    int width = 0;
    int height = 0;
};

/// Whole pixels.
struct Rect {
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;

    Size size() const { return {width, height}; }
    bool empty() const { return width <= 0 || height <= 0; }
};

struct Point {
    float x = 0;
    float y = 0;
};

/// Four corners, clockwise on the screen.
using Quad = std::array<Point, 4>;

/// Corners in continuous coordinates, where pixel (0, 0) covers 0..1 on both axes.
struct Box {
    float x1 = 0;
    float y1 = 0;
    float x2 = 0;
    float y2 = 0;

    float width() const { return x2 - x1; }
    float height() const { return y2 - y1; }
    /// Also true of a box with a NaN.
    bool empty() const { return !(x2 > x1 && y2 > y1); }
};

/// A scale followed by a shift.
struct Transform {
    float scale_x = 1;
    float scale_y = 1;
    float shift_x = 0;
    float shift_y = 0;

    static Transform between(const Rect& from, const Rect& to);

    Transform then(const Transform& next) const;
    Box operator()(const Box& box) const;
    Point of(const Point& point) const {
        return {point.x * scale_x + shift_x, point.y * scale_y + shift_y};
    }
};

bool operator==(const Size& a, const Size& b);
bool operator==(const Rect& a, const Rect& b);
std::ostream& operator<<(std::ostream& out, const Size& size);
std::ostream& operator<<(std::ostream& out, const Rect& rect);

Rect intersect(const Rect& a, const Rect& b);
Box clip(const Box& box, const Rect& bounds);

/// Intersection over union.
float iou(const Box& a, const Box& b);

} // namespace npu
