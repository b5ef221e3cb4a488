#pragma once

#include "base/video.h"

namespace npu::gst {

/// Copies frames with their metadata into recycled buffers.
class FrameCopier {
public:
    MiniRef<GstBuffer> copy(const GstVideoInfo& info, GstBuffer* frame);

private:
    ActivePool pool_;
    size_t buffer_size_ = 0;
};

} // namespace npu::gst
