#include "draw/canvas.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "media/deep_samples.h"

namespace npu::draw {

namespace {

/// Samples in memory.
struct Block {
    uint8_t* data;
    ptrdiff_t stride;
    int columns;
    int rows;
};

/// Every sample of `component` that a pixel of `rect` uses.
Block block_of(const Image& frame, const Component& component, const Rect& rect) {
    const auto count = [](int start, int length, int shift) {
        return ((start + length - 1) >> shift) - (start >> shift) + 1;
    };
    return {frame.sample(component, rect.x, rect.y), frame.planes[component.plane].stride,
            count(rect.x, rect.width, component.shift_x),
            count(rect.y, rect.height, component.shift_y)};
}

/// Hands `step` to `body` as a constant, which lets the compiler size the stores in it.
template <typename Body>
void with_constant(int step, Body body) {
    switch (step) {
    case 1:
        return body(std::integral_constant<int, 1>{});
    case 2:
        return body(std::integral_constant<int, 2>{});
    case 3:
        return body(std::integral_constant<int, 3>{});
    default:
        return body(std::integral_constant<int, 4>{});
    }
}

/// Fills rows of at least `Chunk` bytes with as few stores as it can. The last one overlaps.
template <int Step, int Chunk>
void store_chunks(Block block, const uint8_t* pattern) {
    const int last = block.columns * Step - Chunk;
    std::array<uint8_t, Chunk> head;
    std::array<uint8_t, Chunk> tail;
    std::memcpy(head.data(), pattern, Chunk);
    std::memcpy(tail.data(), pattern + last % Step, Chunk);
    constexpr int kAdvance = std::max(Chunk - Chunk % Step, Step);
    for (int y = 0; y < block.rows; ++y, block.data += block.stride) {
        for (int x = 0; x < last; x += kAdvance)
            std::memcpy(block.data + x, head.data(), Chunk);
        std::memcpy(block.data + last, tail.data(), Chunk);
    }
}

/// For samples with nothing between them. `pattern` repeats their bytes.
template <int Step>
void fill_solid(Block block, const uint8_t* pattern) {
    const int bytes = block.columns * Step;
    if (bytes >= 16)
        store_chunks<Step, 16>(block, pattern);
    else if (bytes >= 8)
        store_chunks<Step, 8>(block, pattern);
    else if (bytes >= 4)
        store_chunks<Step, 4>(block, pattern);
    else if (bytes >= 2)
        store_chunks<Step, 2>(block, pattern);
    else
        store_chunks<Step, 1>(block, pattern);
}

void fill_spaced(Block block, int step, uint8_t value) {
    for (int y = 0; y < block.rows; ++y, block.data += block.stride) {
        for (int x = 0; x < block.columns; ++x)
            block.data[x * step] = value;
    }
}

uint8_t blend(uint8_t ink, uint8_t paper, uint8_t coverage) {
    // Division by 255 that is exact at both ends, and fits 16-bit lanes.
    const uint16_t sum = ink * coverage + paper * (255 - coverage) + 255;
    return sum >> 8;
}

void blend_adjacent(Block block, const uint8_t* coverage, int coverage_stride, uint8_t ink,
                    uint8_t paper) {
    for (int y = 0; y < block.rows; ++y, block.data += block.stride, coverage += coverage_stride) {
        for (int x = 0; x < block.columns; ++x)
            block.data[x] = blend(ink, paper, coverage[x]);
    }
}

/// For the luma of packed YUV and for RGB pixels, which compilers do not blend well in vectors.
template <int Step>
void blend_by_table(Block block, const uint8_t* coverage, int coverage_stride, const uint8_t* ink,
                    const uint8_t* paper) {
    constexpr int kSize = Step > 2 ? 4 : 1;
    uint8_t shades[256][kSize];
    for (int level = 0; level < 256; ++level) {
        for (int byte = 0; byte < kSize; ++byte)
            shades[level][byte] = blend(ink[byte], paper[byte], level);
    }

    // A pixel of three bytes is stored as four, but for the last.
    const int last = block.columns - 1;
    for (int y = 0; y < block.rows; ++y, block.data += block.stride, coverage += coverage_stride) {
#pragma GCC unroll 4
        for (int x = 0; x < last; ++x)
            std::memcpy(block.data + x * Step, shades[coverage[x]], kSize);
        std::memcpy(block.data + last * Step, shades[coverage[last]], std::min(kSize, Step));
    }
}

/// Calls `store` with each sample of a block, and the coverage that `walk` finds for it.
template <typename Store>
void for_each_covered(Block block, int step, const uint8_t* coverage, const Turn::Walk& walk,
                      Store store) {
    for (int y = 0; y < block.rows; ++y, block.data += block.stride) {
        for (int x = 0; x < block.columns; ++x)
            store(block.data + x * step, coverage[walk.index_of(x, y)]);
    }
}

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

struct Span {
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
    fill({rect.x, rect.y, rect.width, line_width}, paint);
    fill({rect.x, rect.y + line_width, line_width, side}, paint);
    fill({rect.x + rect.width - line_width, rect.y + line_width, line_width, side}, paint);
    fill({rect.x, rect.y + line_width + side, rect.width, line_width}, paint);
}

template <typename SpanAt>
void Canvas::fill_rows(double top, double bottom, Color color, SpanAt span_at) const {
    if (area_.empty())
        return;
    const Paint paint = mix(color);
    const int end = pixel_from(bottom, area_.y, area_.height);
    for (int y = pixel_from(top, area_.y, area_.height); y < end; ++y) {
        const Span span = span_at(y + 0.5);
        const int x = pixel_from(span.left, area_.x, area_.width);
        fill({x, y, pixel_from(span.right, area_.x, area_.width) - x, 1}, paint);
    }
}

void Canvas::fill_convex(const Quad& corners, Color color) const {
    if (!std::all_of(corners.begin(), corners.end(), is_finite))
        return;
    const auto [top, bottom] =
        std::minmax({corners[0].y, corners[1].y, corners[2].y, corners[3].y});
    fill_rows(top, bottom, color, [&](double y) {
        Span span;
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
    fill_rows(centre.y - radius, centre.y + radius, color, [&](double y) {
        const double rise = y - centre.y;
        const double reach = std::sqrt(std::max(0.0, radius * radius - rise * rise));
        return Span{centre.x - reach, centre.x + reach};
    });
}

void Canvas::line(const Point& from, const Point& to, int width, Color color) const {
    const float length = std::hypot(to.x - from.x, to.y - from.y);
    const float half = width / 2.F;
    const float x = length > 0 ? (to.x - from.x) / length * half : half;
    const float y = length > 0 ? (to.y - from.y) / length * half : 0;
    fill_convex({Point{from.x - x + y, from.y - y - x}, Point{to.x + x + y, to.y + y - x},
                 Point{to.x + x - y, to.y + y + x}, Point{from.x - x - y, from.y - y + x}},
                color);
}

void Canvas::write(const Mask& text, int x, int y, Color ink, Color paper) const {
    const Rect shown = intersect({x, y, text.size.width, text.size.height}, area_);
    if (shown.empty())
        return;
    const uint8_t* coverage = &text.coverage[(shown.y - y) * text.size.width + (shown.x - x)];

    // Strokes are finer than chroma samples, so YUV text keeps the paper's and has no fringes.
    const Layer inks = mix(ink).layers[0];
    const Layer papers = mix(paper).layers[0];
    const Block block = block_of(frame_, inks.first, to_frame(shown));
    if (format_.is_deep() || !turn_.is_none()) {
        const Turn::Walk walk = turn_.inverse().walk(shown.size(), text.size.width);
        const int step = inks.first.step;
        if (format_.is_deep()) {
            const DeepSamples deep(format_);
            const uint8_t ink_level = deep.to_level(deep.load(inks.bytes.data()));
            const uint8_t paper_level = deep.to_level(deep.load(papers.bytes.data()));
            return for_each_covered(block, step, coverage, walk, [&](uint8_t* at, uint8_t share) {
                deep.store(at, deep.from_level(blend(ink_level, paper_level, share)));
            });
        }
        return for_each_covered(block, step, coverage, walk, [&](uint8_t* at, uint8_t share) {
            for (int byte = 0; byte < (inks.is_solid ? step : 1); ++byte)
                at[byte] = blend(inks.bytes[byte], papers.bytes[byte], share);
        });
    }
    if (inks.first.step == 1)
        return blend_adjacent(block, coverage, text.size.width, inks.bytes[0], papers.bytes[0]);
    with_constant(inks.first.step, [&](auto step) {
        blend_by_table<decltype(step)::value>(block, coverage, text.size.width, inks.bytes.data(),
                                              papers.bytes.data());
    });
}

Canvas::Paint Canvas::mix(Color color) const {
    const auto values = encode(color, model(), frame_.colorimetry);
    Paint paint;
    if (model() == ColorModel::Yuv && format_.plane_count == 1) {
        Layer& pair = paint.pixel_pair.emplace(Layer{{0, 0, 4, 1, 0}, true, {}});
        pair.bytes.fill(values[0]);
        for (int i = 0; i < 3; ++i) {
            paint.layers[paint.layer_count++] = {format_.components[i], false, {values[i]}};
            pair.set(format_, format_.components[i].offset, values[i]);
        }
        return paint;
    }
    for (int i = 0; i < 3; ++i) {
        const Component& component = format_.components[i];
        Layer& layer = paint.layers[component.plane];
        if (i == 0 || component.plane != format_.components[i - 1].plane) {
            layer.first = component;
            layer.first.offset = 0;
            // The byte that no component claims is alpha or padding.
            layer.bytes.fill(255);
            ++paint.layer_count;
        }
        layer.set(format_, component.offset, values[i]);
    }
    return paint;
}

void Canvas::fill(const Rect& rect, const Paint& paint) const {
    const Rect shown = to_frame(intersect(rect, area_));
    if (shown.empty())
        return;
    if (damage_)
        damage_->mark(shown);
    if (paint.pixel_pair && shown.x % 2 == 0 && shown.width % 2 == 0)
        return fill(shown, *paint.pixel_pair);
    for (int i = 0; i < paint.layer_count; ++i)
        fill(shown, paint.layers[i]);
}

void Canvas::fill(const Rect& shown, const Layer& layer) const {
    const Block block = block_of(frame_, layer.first, shown);
    if (!layer.is_solid)
        return fill_spaced(block, layer.first.step, layer.bytes[0]);
    with_constant(layer.first.step,
                  [&](auto step) { fill_solid<decltype(step)::value>(block, layer.bytes.data()); });
}

void Canvas::Layer::set(const FormatInfo& format, int offset, uint8_t level) {
    const DeepSamples deep(format);
    const bool is_deep = format.is_deep();
    for (size_t index = offset; index < bytes.size(); index += first.step) {
        if (is_deep)
            deep.store(&bytes[index], deep.from_level(level));
        else
            bytes[index] = level;
    }
}

} // namespace npu::draw
