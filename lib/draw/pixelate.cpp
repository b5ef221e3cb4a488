#include "draw/pixelate.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "media/deep_samples.h"

namespace npu::draw {

namespace {

/// Calls `visit` with the start and the end of each piece of a range, cut at multiples of `pitch`.
template <typename Visit>
void for_each_piece(int start, int end, int pitch, const Visit& visit) {
    for (int next = 0; start < end; start = next) {
        next = std::min(end, (start / pitch + 1) * pitch);
        visit(start, next);
    }
}

/// `samples` and `block` count the component's own samples.
void flatten(const Plane& plane, const Component& component, const Rect& samples, Size block) {
    const int step = component.step;
    const auto at = [&](int x, int y) {
        return plane.data + y * plane.stride + component.offset + x * step;
    };
    // Whole rows are summed, bytes of other components and all, as that loop vectorises.
    std::vector<uint32_t> sums((samples.width - 1) * step + 1);
    for_each_piece(samples.y, samples.y + samples.height, block.height, [&](int top, int bottom) {
        std::fill(sums.begin(), sums.end(), 0);
        for (int y = top; y < bottom; ++y)
            std::transform(sums.begin(), sums.end(), at(samples.x, y), sums.begin(), std::plus());

        for_each_piece(samples.x, samples.x + samples.width, block.width, [&](int left, int right) {
            uint64_t sum = 0;
            for (int x = left; x < right; ++x)
                sum += sums[(x - samples.x) * step];
            const int count = (right - left) * (bottom - top);
            const uint8_t mean = (sum + count / 2) / count;
            for (int y = top; y < bottom; ++y) {
                uint8_t* out = at(left, y);
                if (step == 1) {
                    std::fill_n(out, right - left, mean);
                    continue;
                }
                for (const uint8_t* end = at(right - 1, y); out <= end; out += step)
                    *out = mean;
            }
        });
    });
}

void flatten_deep(DeepSamples deep, const Plane& plane, const Component& component,
                  const Rect& samples, Size block) {
    for_each_piece(samples.y, samples.y + samples.height, block.height, [&](int top, int bottom) {
        for_each_piece(samples.x, samples.x + samples.width, block.width, [&](int left, int right) {
            const auto for_each_sample = [&, step = component.step](const auto& visit) {
                for (int y = top; y < bottom; ++y) {
                    uint8_t* row = plane.data + y * plane.stride + component.offset;
                    for (int x = left; x < right; ++x)
                        visit(row + x * step);
                }
            };
            uint64_t sum = 0;
            for_each_sample([&](const uint8_t* at) { sum += deep.load(at); });
            const int count = (right - left) * (bottom - top);
            const uint16_t mean = (sum + count / 2) / count;
            for_each_sample([deep, mean](uint8_t* at) { deep.store(at, mean); });
        });
    });
}

} // namespace

void pixelate(const Image& frame, const Box& box, int block) {
    const Box inside = clip(box, {0, 0, frame.size.width, frame.size.height});
    if (inside.empty())
        return;
    const FormatInfo& format = info_of(frame.format);
    for (int index = 0; index < (format.model == ColorModel::Gray ? 1 : 3); ++index) {
        const Component& c = format.components[index];
        const int x = static_cast<int>(inside.x1) >> c.shift_x;
        const int y = static_cast<int>(inside.y1) >> c.shift_y;
        const int right = std::ceil(inside.x2 / (1 << c.shift_x));
        const int bottom = std::ceil(inside.y2 / (1 << c.shift_y));
        const Rect samples{x, y, std::max(1, right - x), std::max(1, bottom - y)};
        const Size pitch{block >> c.shift_x, block >> c.shift_y};
        if (format.is_deep())
            flatten_deep(DeepSamples(format), frame.planes[c.plane], c, samples, pitch);
        else
            flatten(frame.planes[c.plane], c, samples, pitch);
    }
}

} // namespace npu::draw
