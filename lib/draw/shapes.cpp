#include "draw/shapes.h"

#include <algorithm>
#include <cmath>

namespace npu::draw {

namespace {

/// Below this, a model places a point that it cannot see.
constexpr float kLeastKeypointScore = 0.5F;

/// The nose, and then the left and right eye, ear, shoulder, elbow, wrist, hip, knee and ankle.
constexpr size_t kCocoKeypoints = 17;

struct Limb {
    int from;
    int to;
};

constexpr Limb kCocoLimbs[] = {
    {0, 1}, {0, 2},  {1, 3},  {2, 4},  {3, 5},   {4, 6},   {5, 6},   {5, 7},   {7, 9},
    {6, 8}, {8, 10}, {5, 11}, {6, 12}, {11, 12}, {11, 13}, {13, 15}, {12, 14}, {14, 16},
};

constexpr Color kLeftSide{34, 216, 245};
constexpr Color kRightSide{255, 138, 31};
constexpr Color kOccupied{255, 210, 31};
constexpr Color kIgnored{128, 128, 128};

Color color_of(const Limb& limb) {
    if (limb.from != 0 && limb.from % 2 != limb.to % 2)
        return kWhite;
    return limb.to % 2 == 1 ? kLeftSide : kRightSide;
}

bool is_seen(const Keypoint& keypoint) {
    return keypoint.score >= kLeastKeypointScore;
}

/// How far a trail may pass beside a point, as a share of its width. It then still covers it.
constexpr float kTrailTolerance = 0.25F;

/// Whether the points between `from` and `to` lie along the line that joins these.
bool is_straight(const Point* from, const Point* to, float tolerance) {
    const Point way{to->x - from->x, to->y - from->y};
    const float square = way.x * way.x + way.y * way.y;
    const Point middle{from->x + way.x / 2, from->y + way.y / 2};
    // Each distance comes out multiplied by the line's length.
    const float most_aside = tolerance * std::sqrt(square);
    for (const Point* point = from + 1; point < to; ++point) {
        const Point offset{point->x - middle.x, point->y - middle.y};
        if (!(std::abs(offset.y * way.x - offset.x * way.y) <= most_aside &&
              std::abs(offset.x * way.x + offset.y * way.y) < square / 2))
            return false;
    }
    return true;
}

/// A trail's steps are shorter than it is wide, so most of them need no line of their own.
const Point* end_of_straight(const Point* from, const Point* last, float tolerance) {
    constexpr int kMostSteps = 8;
    const Point* to = from + 1;
    while (to < last && to - from < kMostSteps && is_straight(from, to + 1, tolerance))
        ++to;
    return to;
}

} // namespace

void Shapes::outline(const Object& object) const {
    const Color color = class_color(object.class_id, canvas_.model(), object.label);
    // Without colour, only a dark lining sets a light line off from a light picture.
    const bool lined = canvas_.model() == ColorModel::Gray;
    if (object.corners) {
        const Quad& corners = *object.corners;
        if (lined)
            path(corners.data(), corners.size(), true, line_width_ + 2, kBlack);
        path(corners.data(), corners.size(), true, line_width_, color);
        return;
    }
    const Rect box = canvas_.snap(to_frame_(object.box));
    if (lined)
        canvas_.outline(box, lining_width(), kBlack);
    canvas_.outline(box, line_width_, color);
}

void Shapes::skeleton(const Object& object) const {
    const std::vector<Keypoint>& points = object.keypoints;
    const bool has_limbs = points.size() == kCocoKeypoints;
    if (has_limbs) {
        for (const Limb& limb : kCocoLimbs) {
            if (is_seen(points[limb.from]) && is_seen(points[limb.to]))
                canvas_.line(to_frame_.of(points[limb.from].at), to_frame_.of(points[limb.to].at),
                             line_width_, color_of(limb));
        }
    }
    const float radius = line_width_ * 0.75F + 1;
    const Color color =
        has_limbs ? kWhite : class_color(object.class_id, canvas_.model(), object.label);
    for (const Keypoint& point : points) {
        if (!is_seen(point))
            continue;
        canvas_.dot(to_frame_.of(point.at), radius + 1, kBlack);
        canvas_.dot(to_frame_.of(point.at), radius, color);
    }
}

void Shapes::trail(const Object& object) const {
    const Paint paint = canvas_.mix(class_color(object.class_id, canvas_.model(), object.label));
    const float tolerance = line_width_ * kTrailTolerance;
    const Point* const last = &object.trail.back();
    for (const Point* from = object.trail.data(); from < last;) {
        const Point* to = end_of_straight(from, last, tolerance);
        canvas_.line(to_frame_.of(*from), to_frame_.of(*to), line_width_, paint);
        from = to;
    }
}

void Shapes::zone(const Zone& zone) const {
    const std::vector<Point>& points = zone.points;
    const bool is_closed = zone.kind != Zone::Kind::Line;
    const Color color = zone.kind == Zone::Kind::Ignored ? kIgnored
                        : zone.inside > 0                ? kOccupied
                                                         : kWhite;
    path(points.data(), points.size(), is_closed, line_width_ + 2, kBlack);
    path(points.data(), points.size(), is_closed, line_width_, color);
    if (const auto arrow = inward_arrow(zone))
        canvas_.fill_convex(*arrow, color);
}

void Shapes::path(const Point* points, size_t count, bool closed, int width, Color color) const {
    const Paint paint = canvas_.mix(color);
    for (size_t end = closed ? 0 : 1; end < count; ++end) {
        const Point& start = points[(end + count - 1) % count];
        canvas_.line(to_frame_.of(start), to_frame_.of(points[end]), width, paint);
    }
}

std::optional<Quad> Shapes::inward_arrow(const Zone& zone) const {
    if (zone.kind != Zone::Kind::Line || zone.points.size() < 2)
        return std::nullopt;
    const Point& from = zone.points[zone.points.size() / 2 - 1];
    const Point& to = zone.points[zone.points.size() / 2];
    const float scale = (3 * line_width_ + 3) / std::hypot(to.x - from.x, to.y - from.y);
    const Point along{(to.x - from.x) * scale, (to.y - from.y) * scale};
    const Point middle = to_frame_.of({(from.x + to.x) / 2, (from.y + to.y) / 2});
    const Point tip{middle.x - 2 * along.y, middle.y + 2 * along.x};
    return Quad{Point{middle.x - along.x, middle.y - along.y},
                Point{middle.x + along.x, middle.y + along.y}, tip, tip};
}

Box Shapes::arrow_bounds(const Zone& zone) const {
    const auto arrow = inward_arrow(zone);
    if (!arrow)
        return {};
    const auto [left, right] = std::minmax({(*arrow)[0].x, (*arrow)[1].x, (*arrow)[2].x});
    const auto [top, bottom] = std::minmax({(*arrow)[0].y, (*arrow)[1].y, (*arrow)[2].y});
    return {left, top, right, bottom};
}

} // namespace npu::draw
