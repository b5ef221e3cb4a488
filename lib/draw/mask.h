#pragma once

#include <cstdint>
#include <vector>

#include "npu/geometry.h"

namespace npu::draw {

/// Rendered text. It has no colour or pixel format, so one serves every class and frame.
struct Mask {
    Size size;
    std::vector<uint8_t> coverage; ///< Row after row, from 0 for paper to 255 for ink.
    int blank_above = 0;           ///< Rows that are known to have no ink.
    int blank_below = 0;
};

} // namespace npu::draw
