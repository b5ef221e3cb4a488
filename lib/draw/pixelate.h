#pragma once

#include "npu/image.h"

namespace npu::draw {

/// Gives each square of `block` pixels its mean colour, within `box` and the frame. The squares lie
/// on the frame's own grid: a grid that moved with the box would reveal a little more in each
/// frame.
void pixelate(const Image& frame, const Box& box, int block);

} // namespace npu::draw
