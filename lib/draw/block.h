#pragma once

#include "npu/image.h"

namespace npu::draw {

/// Samples in memory.
struct Block {
    uint8_t* data;
    ptrdiff_t stride;
    int columns;
    int rows;

    /// Every sample of `component` that a pixel of `rect` uses.
    static Block of(const Image& frame, const Component& component, const Rect& rect) {
        return {frame.sample(component, rect.x, rect.y), frame.planes[component.plane].stride,
                samples_in(rect.x, rect.x + rect.width, component.shift_x),
                samples_in(rect.y, rect.y + rect.height, component.shift_y)};
    }

    static int samples_in(int start, int end, int shift) {
        return ((end - 1) >> shift) - (start >> shift) + 1;
    }
};

} // namespace npu::draw
