#include "draw/tint.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstring>

#include "media/deep_samples.h"

namespace npu::draw {

namespace {

constexpr int kWhole = 256;
constexpr int kNoPlane = -1;

/// Plain enough for any compiler to vectorise in 16-bit lanes.
void blend_row(uint8_t* __restrict bytes, const uint16_t* keep, const uint16_t* add, size_t count) {
    for (size_t i = 0; i < count; ++i)
        bytes[i] = static_cast<uint16_t>(bytes[i] * keep[i] + add[i]) >> 8;
}

/// The tables have each sample's entry at its first byte.
void blend_deep_row(DeepSamples deep, uint8_t* __restrict bytes, const uint16_t* keep,
                    const uint16_t* add, size_t count) {
    const uint32_t one_level = deep.from_level(1);
    for (size_t i = 0; i < count; i += DeepSamples::kBytes) {
        // `add` holds a half for rounding, which must not be scaled with the colour.
        const uint32_t color = (add[i] - std::min<uint32_t>(add[i], kWhole / 2)) * one_level;
        deep.store(bytes + i, (deep.load(bytes + i) * keep[i] + color + kWhole / 2) / kWhole);
    }
}

/// The first place from `at` on where two rows differ, or else `count`.
int next_difference(const uint8_t* a, const uint8_t* b, int at, int count) {
    constexpr int kWord = 8;
    while (at + kWord <= count && std::memcmp(a + at, b + at, kWord) == 0)
        at += kWord;
    return std::mismatch(a + at, a + count, b + at).first - a;
}

/// The first sample that begins at or after a pixel. So chroma follows its top left pixel.
int sample_from(int pixel, int shift) {
    return (pixel + (1 << shift) - 1) >> shift;
}

Color color_in(const ClassMap& map, int id, ColorModel model) {
    const bool has_label = map.labels && id < static_cast<int>(map.labels->size());
    return has_label ? class_color(id, model, (*map.labels)[id]) : class_color(id, model);
}

} // namespace

struct Tint::Job {
    const Image& frame;
    const ClassMap& map;
    int background;
    int weight;
    /// The fourth is a sheet's alpha. Blending it towards opaque gives premultiplied colours.
    std::array<Component, 4> components;
    std::array<std::array<uint8_t, 4>, kPaletteSize> colors;
};

void Tint::blend(const Canvas& canvas, const ClassMap& map, const Box& box, float opacity,
                 const Classification* object) {
    const int weight = std::lround(opacity * kWhole);
    if (weight == 0 || map.ids.empty() || box.empty() || std::isinf(box.width() + box.height()))
        return;
    const Rect& area = canvas.area();
    find_cell_edges(box.x1, box.x2, map.size.width, area.x, area.x + area.width, column_edges_);
    find_cell_edges(box.y1, box.y2, map.size.height, area.y, area.y + area.height, row_edges_);
    const Rect covered{column_edges_.front(), row_edges_.front(),
                       column_edges_.back() - column_edges_.front(),
                       row_edges_.back() - row_edges_.front()};
    if (covered.empty())
        return;

    const Image& frame = canvas.frame();
    const FormatInfo& format = info_of(frame.format);
    const auto& own = format.components;
    Job job{frame, map, object ? 0 : map.background, weight, {own[0], own[1], own[2], {kNoPlane}},
            {}};
    if (Damage* damage = canvas.damage()) {
        damage->mark(covered);
        job.components[3] = {0, format.alpha_offset, own[0].step};
    }
    for (int id = 0; id < (object ? 2 : kPaletteSize); ++id) {
        const Color shown = object ? class_color(object->class_id, format.model, object->label)
                                   : color_in(map, id, format.model);
        const auto color = encode(shown, format.model, frame.colorimetry);
        job.colors[id] = {color[0], color[1], color[2], 255};
    }
    for (int plane = 0; plane < format.plane_count; ++plane)
        blend_plane(job, plane);
}

void Tint::blend_plane(const Job& job, int plane) {
    int first = INT_MAX;
    int end = 0;
    int shift_y = 0;
    for (const Component& c : job.components) {
        if (c.plane != plane)
            continue;
        first = std::min(first, c.offset + (column_edges_.front() >> c.shift_x) * c.step);
        end = std::max(end, c.offset + ((column_edges_.back() - 1) >> c.shift_x) * c.step + 1);
        shift_y = c.shift_y;
    }
    keep_.assign(end, kWhole);
    add_.assign(end, 0);

    const Plane& bytes = job.frame.planes[plane];
    const FormatInfo& format = info_of(job.frame.format);
    const int width = job.map.size.width;
    const uint8_t* before = nullptr;
    for (int row = 0; row < job.map.size.height; ++row) {
        const uint8_t* ids = job.map.row(row);
        const int top = sample_from(row_edges_[row], shift_y);
        const int bottom = sample_from(row_edges_[row + 1], shift_y);
        if (top == bottom || (ids[0] == job.background && end_of_run(ids, 0, width) == width))
            continue;

        const auto next_stale = [&](int cell) {
            return before ? next_difference(ids, before, cell, width) : cell;
        };
        for (int cell = next_stale(0); cell < width; cell = next_stale(cell + 1))
            renew(job, plane, cell, ids[cell]);
        before = ids;
        for (int y = top; y < bottom; ++y) {
            uint8_t* start = bytes.data + y * bytes.stride + first;
            if (format.is_deep())
                blend_deep_row(DeepSamples(format), start, &keep_[first], &add_[first],
                               end - first);
            else
                blend_row(start, &keep_[first], &add_[first], end - first);
        }
    }
}

void Tint::renew(const Job& job, int plane, int cell, int id) {
    const int weight = id == job.background ? 0 : job.weight;
    for (size_t index = 0; index < job.components.size(); ++index) {
        const Component& c = job.components[index];
        if (c.plane != plane)
            continue;
        const int end = sample_from(column_edges_[cell + 1], c.shift_x);
        for (int x = sample_from(column_edges_[cell], c.shift_x); x < end; ++x) {
            keep_[c.offset + x * c.step] = kWhole - weight;
            add_[c.offset + x * c.step] =
                job.colors[id % kPaletteSize][index] * weight + kWhole / 2;
        }
    }
}

} // namespace npu::draw
