#pragma once

#include <functional>

#include "npu/image.h"

namespace npu::bench {

/// Writes the picture's part of an int8 NHWC letterbox in RGB, whose rows it fills.
using Chain = std::function<void(uint8_t* picture)>;

/// Scales the planes first, so that only the small picture is converted. For NV12, I420 and YUY2.
Chain libyuv_chain(const Image& frame, Size to);

/// What the vendors' samples do: convert the whole frame, resize, pad and normalise. For NV12.
Chain opencv_chain(const Image& frame, Size to);

} // namespace npu::bench
