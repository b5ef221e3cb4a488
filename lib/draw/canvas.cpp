#include "draw/canvas.h"

#include <algorithm>
#include <cmath>

namespace npu::draw {

namespace {

int round_down(int value, int multiple) {
    return value - value % multiple;
}

Rect whole_cells(const Rect& visible, Size frame, Size cell) {
    const Rect shown = intersect(visible, {0, 0, frame.width, frame.height});
    const auto start = [](int at, int step) { return round_down(at + step - 1, step); };
    // The last cell of an odd frame is cut short, and has no hidden pixel.
    const auto end = [](int at, int step, int limit) {
        return at == limit ? at : round_down(at, step);
    };
    const int x = start(shown.x, cell.width);
    const int y = start(shown.y, cell.height);
    return {x, y, end(shown.x + shown.width, cell.width, frame.width) - x,
            end(shown.y + shown.height, cell.height, frame.height) - y};
}

struct Stretch {
    double left = HUGE_VAL;
    double right = -HUGE_VAL;
};

bool is_finite(const Point& point) {
    return std::isfinite(point.x) && std::isfinite(point.y);
}

/// The first pixel whose centre is at or after `at`, within the `count` from `first`.
int pixel_from(double at, int first, int count) {
    return std::ceil(std::clamp<double>(at - 0.5, first, first + count));
}

} // namespace

Canvas::Canvas(const Image& frame, const Rect& visible, Damage* damage)
    : frame_(frame), format_(info_of(frame.format)), cell_{1 << format_.components[1].shift_x,
                                                           1 << format_.components[1].shift_y},
      area_(whole_cells(visible, frame.size, cell_)),
      damage_(damage), grid_{round_down(frame.size.width + cell_.width - 1, cell_.width),
                             round_down(frame.size.height + cell_.height - 1, cell_.height)} {}

Canvas Canvas::turned(const Turn& turn) const {
    Canvas view = *this;
    view.turn_ = turn;
    view.cell_ = turn.of(cell_);
    view.area_ = turn.of(area_, grid_);
    return view;
}

inline Rect Canvas::clipped(const Rect& rect) const {
    const bool is_inside = rect.x >= area_.x && rect.width <= area_.x + area_.width - rect.x &&
                           rect.y >= area_.y && rect.height <= area_.y + area_.height - rect.y;
    return is_inside && !rect.empty() ? rect : intersect(rect, area_);
}

inline Rect Canvas::to_frame(const Rect& rect) const {
    return turn_.is_none() ? rect : turn_.inverse().of(rect, turn_.of(grid_));
}

Rect Canvas::snap(const Box& box) const {
    if (area_.empty())
        return {};
    const Box inside = clip(box, area_);
    if (inside.empty())
        return {};

    const auto nearest = [](float at, int step) {
        return static_cast<int>(std::lround(at / step)) * step;
    };
    const int x = nearest(inside.x1, cell_.width);
    const int y = nearest(inside.y1, cell_.height);
    const int right = std::min(nearest(inside.x2, cell_.width), area_.x + area_.width);
    const int bottom = std::min(nearest(inside.y2, cell_.height), area_.y + area_.height);
    return intersect(
        keep_inside({x, y, std::max(right - x, cell_.width), std::max(bottom - y, cell_.height)}),
        area_);
}

Rect Canvas::keep_inside(const Rect& rect) const {
    const int x = std::max(area_.x, std::min(rect.x, area_.x + area_.width - rect.width));
    const int y = std::max(area_.y, std::min(rect.y, area_.y + area_.height - rect.height));
    return {round_down(x, cell_.width), round_down(y, cell_.height), rect.width, rect.height};
}

void Canvas::fill(const Rect& rect, Color color) const {
    fill(rect, mix(color));
}

void Canvas::outline(const Rect& rect, int line_width, Color color) const {
    const Paint paint = mix(color);
    if (line_width > std::min(rect.width, rect.height) / 2) {
        fill(rect, paint);
        return;
    }
    const int side = rect.height - 2 * line_width;
    fill(Rect{rect.x, rect.y, rect.width, line_width}, paint);
    fill(Rect{rect.x, rect.y + line_width, line_width, side}, paint);
    fill(Rect{rect.x + rect.width - line_width, rect.y + line_width, line_width, side}, paint);
    fill(Rect{rect.x, rect.y + line_width + side, rect.width, line_width}, paint);
}

template <typename SpanAt>
void Canvas::fill_rows(double top, double bottom, const Paint& paint, SpanAt span_at) const {
    if (area_.empty())
        return;
    const int end = pixel_from(bottom, area_.y, area_.height);
    for (int y = pixel_from(top, area_.y, area_.height); y < end; ++y) {
        const Stretch span = span_at(y + 0.5);
        const int x = pixel_from(span.left, area_.x, area_.width);
        fill(Rect{x, y, pixel_from(span.right, area_.x, area_.width) - x, 1}, paint);
    }
}

void Canvas::fill_convex(const Quad& corners, Color color) const {
    fill_convex(corners, mix(color));
}

void Canvas::fill_convex(const Quad& corners, const Paint& paint) const {
    Spans spans;
    const std::optional<Rect> bounds = turn_.is_none() ? spans.cover(corners, area_) : std::nullopt;
    if (!bounds)
        return fill_any_convex(corners, paint);
    if (damage_ && !bounds->empty())
        damage_->mark(*bounds);
    paint.fill(spans);
}

void Canvas::fill_any_convex(const Quad& corners, const Paint& paint) const {
    if (!std::all_of(corners.begin(), corners.end(), is_finite))
        return;
    const auto [top, bottom] =
        std::minmax({corners[0].y, corners[1].y, corners[2].y, corners[3].y});
    fill_rows(top, bottom, paint, [&](double y) {
        Stretch span;
        for (size_t i = 0; i < corners.size(); ++i) {
            const Point& a = corners[i];
            const Point& b = corners[(i + 1) % corners.size()];
            if ((a.y <= y) == (b.y <= y))
                continue;
            const double x = a.x + (y - a.y) * (double{b.x} - a.x) / (double{b.y} - a.y);
            span = {std::min(span.left, x), std::max(span.right, x)};
        }
        return span;
    });
}

void Canvas::dot(const Point& centre, float radius, Color color) const {
    if (!is_finite(centre))
        return;
    fill_rows(centre.y - radius, centre.y + radius, mix(color), [&](double y) {
        const double rise = y - centre.y;
        const double reach = std::sqrt(std::max(0.0, radius * radius - rise * rise));
        return Stretch{centre.x - reach, centre.x + reach};
    });
}

void Canvas::line(const Point& from, const Point& to, int width, Color color) const {
    line(from, to, width, mix(color));
}

void Canvas::line(const Point& from, const Point& to, int width, const Paint& paint) const {
    const float square = (to.x - from.x) * (to.x - from.x) + (to.y - from.y) * (to.y - from.y);
    const float length =
        std::isfinite(square) ? std::sqrt(square) : std::hypot(to.x - from.x, to.y - from.y);
    const float half = width / 2.F;
    const float x = length > 0 ? (to.x - from.x) / length * half : half;
    const float y = length > 0 ? (to.y - from.y) / length * half : 0;
    fill_convex({Point{from.x - x + y, from.y - y - x}, Point{to.x + x + y, to.y + y - x},
                 Point{to.x + x - y, to.y + y + x}, Point{from.x - x - y, from.y - y + x}},
                paint);
}

void Canvas::write(const Mask& text, int x, int y, const Paint& ink, const Paint& paper) const {
    const int rows = text.size.height - text.blank_above - text.blank_below;
    const Rect shown = clipped({x, y + text.blank_above, text.size.width, rows});
    if (shown.empty())
        return;
    ink.write(to_frame(shown), paper,
              &text.coverage[(shown.y - y) * text.size.width + (shown.x - x)],
              turn_.inverse().walk(shown.size(), text.size.width));
}

void Canvas::fill(const Rect& rect, const Paint& paint) const {
    const Rect shown = to_frame(clipped(rect));
    if (shown.empty())
        return;
    if (damage_)
        damage_->mark(shown);
    paint.fill(shown);
}

} // namespace npu::draw
