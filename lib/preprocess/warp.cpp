#include "preprocess/warp.h"

#include <algorithm>
#include <cmath>
#include <complex>

#include "media/deep_samples.h"

namespace npu {

namespace {

using Complex = std::complex<float>;

/// Where ArcFace's training puts them, in a square of 112.
constexpr Point kUsualLandmarks[] = {
    {38.3F, 51.7F}, {73.5F, 51.5F}, {56.0F, 71.7F}, {41.5F, 92.4F}, {70.7F, 92.2F}};
constexpr float kUsualSide = 112;
constexpr int kFraction = 8;
constexpr int kOne = 1 << kFraction;

float cross(const Point& a, const Point& b, const Point& c) {
    return (b.x - a.x) * (c.y - b.y) - (b.y - a.y) * (c.x - b.x);
}

/// The perspective that takes the unit square to four corners.
struct Projection {
    explicit Projection(const Quad& q) : origin(q[0]) {
        const Point skew{q[0].x - q[1].x + q[2].x - q[3].x, q[0].y - q[1].y + q[2].y - q[3].y};
        const Point right{q[1].x - q[2].x, q[1].y - q[2].y};
        const Point down{q[3].x - q[2].x, q[3].y - q[2].y};
        const float area = right.x * down.y - down.x * right.y;
        depth = {(skew.x * down.y - down.x * skew.y) / area,
                 (right.x * skew.y - skew.x * right.y) / area};
        across = {q[1].x * (1 + depth.x) - q[0].x, q[1].y * (1 + depth.x) - q[0].y};
        along = {q[3].x * (1 + depth.y) - q[0].x, q[3].y * (1 + depth.y) - q[0].y};
    }

    Point operator()(float u, float v) const {
        const float nearness = 1 / (depth.x * u + depth.y * v + 1);
        return {(origin.x + across.x * u + along.x * v) * nearness,
                (origin.y + across.y * u + along.y * v) * nearness};
    }

    Point origin;
    Point depth;
    Point across;
    Point along;
};

/// Also of a NaN.
int32_t fixed_within(float value, int first, int length) {
    const auto least = static_cast<float>(first);
    const auto most = static_cast<float>(first + length);
    return static_cast<int32_t>((value > least ? std::min(value, most) : least) * kOne);
}

} // namespace

std::optional<Quad> frame_face(const std::array<Point, 5>& landmarks, const Size& size) {
    // An input that is not square, such as 96x112, shows the middle of the square.
    const float zoom = size.height / kUsualSide;
    const Complex shift((size.width - size.height) / 2.F, 0);
    std::array<Complex, 5> from;
    Complex from_mean;
    Complex to_mean;
    for (size_t index = 0; index < from.size(); ++index) {
        from[index] = zoom * Complex(kUsualLandmarks[index].x, kUsualLandmarks[index].y) + shift;
        from_mean += from[index] / 5.F;
        to_mean += Complex(landmarks[index].x, landmarks[index].y) / 5.F;
    }
    Complex product;
    float spread = 0;
    for (size_t index = 0; index < from.size(); ++index) {
        const Complex offset = from[index] - from_mean;
        product += std::conj(offset) * (Complex(landmarks[index].x, landmarks[index].y) - to_mean);
        spread += std::norm(offset);
    }
    const Complex turn = product / spread;
    if (!(std::abs(turn) * size.height >= 1))
        return std::nullopt;
    const auto corner = [&](int x, int y) {
        const Complex at = to_mean + turn * (Complex(x, y) - from_mean);
        return Point{at.real(), at.imag()};
    };
    return Quad{corner(0, 0), corner(size.width, 0), corner(size.width, size.height),
                corner(0, size.height)};
}

std::optional<Quad> order_corners(Quad corners) {
    if (std::any_of(corners.begin(), corners.end(),
                    [](auto& p) { return !std::isfinite(p.x + p.y); }))
        return std::nullopt;
    // Text is wider than high, so two corners are clearly on the left.
    std::sort(corners.begin(), corners.end(), [](auto& a, auto& b) { return a.x < b.x; });
    const auto [top_left, bottom_left] =
        std::minmax(corners[0], corners[1], [](auto& a, auto& b) { return a.y < b.y; });
    const auto [top_right, bottom_right] =
        std::minmax(corners[2], corners[3], [](auto& a, auto& b) { return a.y < b.y; });
    const Quad ordered{top_left, top_right, bottom_right, bottom_left};
    for (size_t index = 0; index < ordered.size(); ++index) {
        if (cross(ordered[index], ordered[(index + 1) % 4], ordered[(index + 2) % 4]) < 1)
            return std::nullopt;
    }
    return ordered;
}

void Warper::sample(const Image& frame, const Component& component, const Rect& bounds,
                    uint8_t* out, int step) const {
    const int shift_x = component.shift_x;
    const int shift_y = component.shift_y;
    const int last_x = (bounds.x + bounds.width - 1) >> shift_x;
    const int last_y = (bounds.y + bounds.height - 1) >> shift_y;
    const Spot least{bounds.x >> shift_x << kFraction, bounds.y >> shift_y << kFraction};
    const Spot most{last_x << kFraction, last_y << kFraction};
    const auto blend = [&](auto load) {
        for (const Spot& spot : row_) {
            const int x = std::clamp((spot.x >> shift_x) - kOne / 2, least.x, most.x);
            const int y = std::clamp((spot.y >> shift_y) - kOne / 2, least.y, most.y);
            const int left = x >> kFraction;
            const int top = y >> kFraction;
            const int right = std::min(left + 1, last_x);
            const auto line = [&](int row) {
                const int near = load(left, row);
                return near * kOne + (load(right, row) - near) * (x & (kOne - 1));
            };
            const int upper = line(top);
            const int lower = line(std::min(top + 1, last_y));
            *out = (upper * kOne + (lower - upper) * (y & (kOne - 1)) + kOne * kOne / 2) >>
                   (2 * kFraction);
            out += step;
        }
    };
    const uint8_t* first = frame.sample(component, 0, 0);
    const ptrdiff_t stride = frame.planes[component.plane].stride;
    if (info_of(frame.format).is_deep())
        blend([&](int x, int y) { return level_at(frame, component, x << shift_x, y << shift_y); });
    else
        blend([first, stride, gap = component.step](int x, int y) {
            return first[y * stride + x * gap];
        });
}

Image Warper::run(const Image& frame, const Rect& bounds, const Quad& corners, const Size& size) {
    const FormatInfo& info = info_of(frame.format);
    const ptrdiff_t plane = ptrdiff_t{size.width} * size.height;
    pixels_.resize(3 * plane);
    row_.resize(size.width);
    uint8_t* bytes = pixels_.data();
    Image straight{
        PixelFormat::RGB, size, {{{bytes, ptrdiff_t{3} * size.width}}}, frame.colorimetry};
    if (info.model == ColorModel::Yuv) {
        straight.format = PixelFormat::Y444;
        straight.planes = {
            {{bytes, size.width}, {bytes + plane, size.width}, {bytes + 2 * plane, size.width}}};
    }

    const Projection project(corners);
    const Point pixel{1.F / size.width, 1.F / size.height};
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
            const Point at = project((x + 0.5F) * pixel.x, (y + 0.5F) * pixel.y);
            row_[x] = {fixed_within(at.x, bounds.x, bounds.width),
                       fixed_within(at.y, bounds.y, bounds.height)};
        }
        for (int index = 0; index < 3; ++index) {
            const Component& target = info_of(straight.format).components[index];
            sample(frame, info.components[index], bounds, straight.sample(target, 0, y),
                   target.step);
        }
    }
    return straight;
}

} // namespace npu
