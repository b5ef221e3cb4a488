#pragma once

#include <gst/video/video.h>

#include "base/handles.h"
#include "boards/frame.h"

namespace npu::gst {

/// A buffer with the frame's own memory and strides. The CPU's cache is dealt with when it is
/// mapped.
MiniRef<GstBuffer> wrap_board_frame(std::shared_ptr<const board::Frame> frame);

/// The frame that the buffer shows, or null if its pixels lie elsewhere.
std::shared_ptr<const board::Frame> board_frame_of(GstBuffer* buffer);

} // namespace npu::gst
