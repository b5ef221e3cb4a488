#include "base/frame_copier.h"

#include <new>

namespace npu::gst {

MiniRef<GstBuffer> FrameCopier::copy(const GstVideoInfo& info, GstBuffer* frame) {
    const Size stored = stored_size(info, frame);
    GstVideoInfo layout;
    gst_video_info_set_format(&layout, GST_VIDEO_INFO_FORMAT(&info), stored.width, stored.height);

    if (!pool_ || buffer_size_ != layout.size) {
        pool_.reset(gst_buffer_pool_new());
        buffer_size_ = layout.size;
        GstStructure* config = gst_buffer_pool_get_config(pool_.get());
        gst_buffer_pool_config_set_params(config, nullptr, buffer_size_, 0, 0);
        gst_buffer_pool_set_config(pool_.get(), config);
        gst_buffer_pool_set_active(pool_.get(), TRUE);
    }
    GstBuffer* acquired = nullptr;
    if (gst_buffer_pool_acquire_buffer(pool_.get(), &acquired, nullptr) != GST_FLOW_OK)
        throw std::bad_alloc();
    MiniRef<GstBuffer> copy(acquired);

    {
        MappedFrame from(info, frame, GST_MAP_READ);
        MappedFrame to(layout, acquired, GST_MAP_WRITE);
        gst_video_frame_copy(to.frame(), from.frame());
    }
    gst_buffer_copy_into(acquired, frame, GST_BUFFER_COPY_METADATA, 0, -1);
    // The pool would take this flag for a sign that its memory was replaced.
    GST_BUFFER_FLAG_UNSET(acquired, GST_BUFFER_FLAG_TAG_MEMORY);
    if (GstVideoMeta* old_layout = gst_buffer_get_video_meta(acquired))
        gst_buffer_remove_meta(acquired, &old_layout->meta);
    if (const GstVideoMeta* meta = gst_buffer_get_video_meta(frame))
        gst_buffer_add_video_meta(acquired, meta->flags, meta->format, meta->width, meta->height);
    return copy;
}

} // namespace npu::gst
