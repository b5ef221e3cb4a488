#pragma once

#include "media/input.h"

namespace npu {

/// Fits `region` of a frame, whose pixels are `pixel_aspect` times as wide as high, to an input.
/// Both describe the frame as it is stored, before `turn`.
Placement place(const Rect& region, double pixel_aspect, const Size& input, ResizeMode mode,
                const Turn& turn = {});

} // namespace npu
