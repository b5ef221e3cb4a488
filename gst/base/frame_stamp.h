#pragma once

#include <gst/video/video.h>

#include "track/timeline.h"

namespace npu::gst {

inline FrameStamp stamp_of(const GstVideoInfo& info, const GstBuffer* frame, const Rect& visible) {
    FrameStamp stamp{visible.size()};
    if (GST_BUFFER_PTS_IS_VALID(frame))
        stamp.pts_ns = GST_BUFFER_PTS(frame);
    if (info.fps_n > 0)
        stamp.period = std::chrono::nanoseconds(
            gst_util_uint64_scale_int_ceil(GST_SECOND, info.fps_d, info.fps_n));
    return stamp;
}

} // namespace npu::gst
