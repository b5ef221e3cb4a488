#include "preprocess/warp.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>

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

/// Far outside any frame, and near enough for 256ths of a pixel to fit an integer.
bool are_within_reach(const Quad& corners) {
    return std::all_of(corners.begin(), corners.end(), [](const Point& corner) {
        return std::abs(corner.x) + std::abs(corner.y) < 1 << 21;
    });
}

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

    bool is_affine() const { return std::abs(depth.x) + std::abs(depth.y) < 1e-4F; }

    Point origin;
    Point depth;
    Point across;
    Point along;
};

/// The samples of one plane along one axis that may be read, in 256ths of a sample.
struct Span {
    Span(int start, int length, int shift)
        : scale(1.F * kOne / (1 << shift)), least(start >> shift << kFraction),
          most(std::max(least, ((start + length - 1) >> shift << kFraction) - 1)) {}

    /// It lies before the last sample, so that its neighbour can be read too.
    int32_t place_of(float pixels) const {
        return std::clamp(static_cast<int32_t>(pixels * scale) - kOne / 2, least, most);
    }
    bool holds(float pixels) const { return place_of(pixels) > least && place_of(pixels) < most; }
    bool has_neighbours() const { return most > least; }

    float scale;
    int32_t least;
    int32_t most;
};

/// Some pixels of a row, in steps whose loops compilers turn into vector instructions.
class Piece {
public:
    static constexpr int kLength = 128;

    Piece(const Image& frame, const Rect& bounds, const Component& kind)
        : frame_(frame), across_(bounds.x, bounds.width, kind.shift_x),
          down_(bounds.y, bounds.height, kind.shift_y) {}

    /// `u` and `v` are those of its first pixel, which is `step` wide.
    void locate(const Projection project, float u, float v, float step, int count) {
        count_ = count;
        const Span across = across_;
        const Span down = down_;
        const Point start = project(u, v);
        const Point end = project(u + step * count, v);
        if (project.is_affine() && across.holds(start.x) && across.holds(end.x) &&
            down.holds(start.y) && down.holds(end.y)) {
            // Even steps need eight more bits.
            int32_t x = across.place_of(start.x) << 8;
            int32_t y = down.place_of(start.y) << 8;
            const int32_t step_x = ((across.place_of(end.x) << 8) - x) / count;
            const int32_t step_y = ((down.place_of(end.y) << 8) - y) / count;
            for (int index = 0; index < count; ++index, x += step_x, y += step_y)
                put(index, x >> 8, y >> 8);
            return;
        }
        for (int index = 0; index < count; ++index) {
            const Point at = project(u + step * index, v);
            put(index, across.place_of(at.x), down.place_of(at.y));
        }
    }

    void sample(const Component& component, uint8_t* out, int step) {
        gather(component);
        std::array<uint8_t, kLength> levels;
        for (int index = 0; index < count_; ++index) {
            const auto blend = [](uint16_t first, uint16_t second, uint16_t share) -> uint16_t {
                return static_cast<uint16_t>(first * (kOne - share) + second * share + kOne / 2) >>
                       kFraction;
            };
            const auto line = [&](uint16_t pair) {
                return blend(pair & 0xFF, pair >> 8, right_[index]);
            };
            levels[index] = blend(line(above_[index]), line(below_[index]), lower_[index]);
        }
        if (step == 1)
            std::memcpy(out, levels.data(), count_);
        for (int index = 0; step > 1 && index < count_; ++index, out += step)
            *out = levels[index];
    }

private:
    void put(int index, int32_t x, int32_t y) {
        columns_[index] = x >> kFraction;
        rows_[index] = y >> kFraction;
        right_[index] = x & (kOne - 1);
        lower_[index] = y & (kOne - 1);
    }

    /// Each sample comes with its right neighbour in the high byte.
    void gather(const Component& component) {
        const uint8_t* first = frame_.sample(component, 0, 0);
        const auto stride = static_cast<int32_t>(frame_.planes[component.plane].stride);
        const int32_t step = component.step;
        std::array<int32_t, kLength> offsets;
        for (int index = 0; index < count_; ++index)
            offsets[index] = rows_[index] * stride + columns_[index] * step;

        const ptrdiff_t right = across_.has_neighbours() ? step : 0;
        const uint8_t* second = first + (down_.has_neighbours() ? stride : 0);
        const auto gather_by = [&](auto pair_at) {
#pragma GCC unroll 4
            for (int index = 0; index < count_; ++index) {
                above_[index] = pair_at(first + offsets[index]);
                below_[index] = pair_at(second + offsets[index]);
            }
        };
        if (const FormatInfo& format = info_of(frame_.format); format.is_deep())
            gather_by([right, deep = DeepSamples(format)](const uint8_t* at) {
                return deep.to_level(deep.load(at)) | deep.to_level(deep.load(at + right)) << 8;
            });
        else if (right == 1)
            gather_by([](const uint8_t* at) { return at[0] | at[1] << 8; });
        else
            gather_by([right](const uint8_t* at) { return at[0] | at[right] << 8; });
    }

    const Image& frame_;
    const Span across_;
    const Span down_;
    int count_ = 0;
    std::array<int16_t, kLength> columns_{};
    std::array<int16_t, kLength> rows_{};
    std::array<uint16_t, kLength> right_{}; ///< The share of the right neighbour.
    std::array<uint16_t, kLength> lower_{};
    std::array<uint16_t, kLength> above_{};
    std::array<uint16_t, kLength> below_{};
};

/// Fills the components from `first` up to `end`, whose samples lie at the same places.
void fill(const Image& frame, const Rect& bounds, const Projection& project, const Image& straight,
          int first, int end) {
    const auto& sources = info_of(frame.format).components;
    const auto& targets = info_of(straight.format).components;
    const int shift = targets[first].shift_x;
    const Size size{straight.size.width >> shift, straight.size.height >> shift};
    const float step = 1.F / size.width;
    Piece piece(frame, bounds, sources[first]);
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; x += Piece::kLength) {
            piece.locate(project, (x + 0.5F) * step, (y + 0.5F) / size.height, step,
                         std::min(Piece::kLength, size.width - x));
            for (int index = first; index < end; ++index)
                piece.sample(sources[index],
                             straight.sample(targets[index], x << shift, y << shift),
                             targets[index].step);
        }
    }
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
    const Quad corners{corner(0, 0), corner(size.width, 0), corner(size.width, size.height),
                       corner(0, size.height)};
    return are_within_reach(corners) ? std::optional(corners) : std::nullopt;
}

std::optional<Quad> order_corners(Quad corners) {
    if (!are_within_reach(corners))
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

Image Warper::run(const Image& frame, const Rect& bounds, const Quad& corners, const Size& size) {
    const FormatInfo& info = info_of(frame.format);
    const ptrdiff_t area = ptrdiff_t{size.width} * size.height;
    pixels_.resize(3 * area);
    uint8_t* bytes = pixels_.data();
    const Projection project(corners);
    if (info.model != ColorModel::Yuv) {
        const Image straight{PixelFormat::RGB, size, {{{bytes, ptrdiff_t{3} * size.width}}}, {}};
        fill(frame, bounds, project, straight, 0, 3);
        return straight;
    }
    const bool halves_chroma =
        info.components[1].shift_x > 0 && (size.width | size.height) % 2 == 0;
    const int stride = halves_chroma ? size.width / 2 : size.width;
    const Image straight{
        halves_chroma ? PixelFormat::I420 : PixelFormat::Y444,
        size,
        {{{bytes, size.width}, {bytes + area, stride}, {bytes + 2 * area, stride}}},
        frame.colorimetry};
    fill(frame, bounds, project, straight, 0, 1);
    fill(frame, bounds, project, straight, 1, 3);
    return straight;
}

} // namespace npu
