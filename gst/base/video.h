#pragma once

#include <gst/video/video.h>

#include "base/handles.h"
#include "npu/image.h"

namespace npu::gst {

/// The formats whose pixels the library reads and draws.
MiniRef<GstCaps> supported_video_caps();
/// For elements that touch only metadata.
MiniRef<GstCaps> any_video_caps();

GstVideoInfo video_info_of(GstCaps* caps);
PixelFormat pixel_format_of(const GstVideoInfo& info);
Colorimetry colorimetry_of(const GstVideoInfo& info);

/// Video and crop meta may make a buffer hold more than it shows.
Size stored_size(const GstVideoInfo& info, GstBuffer* buffer);
Rect visible_rect(const GstVideoInfo& info, GstBuffer* buffer);

class MappedFrame {
public:
    MappedFrame(const GstVideoInfo& info, GstBuffer* buffer, GstMapFlags access);
    MappedFrame(const MappedFrame&) = delete;
    MappedFrame& operator=(const MappedFrame&) = delete;
    ~MappedFrame() { gst_video_frame_unmap(&frame_); }

    const Image& image() const { return image_; }
    GstVideoFrame* frame() { return &frame_; }

private:
    GstVideoFrame frame_{};
    Image image_;
};

} // namespace npu::gst
