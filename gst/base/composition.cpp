#include "base/composition.h"

#include <gst/video/video.h>

namespace npu::gst {

namespace {

/// Converters and scalers pass on a sink's wish for the meta, but may then leave it unscaled. They
/// accept the caps feature only for video that they do not change.
bool passes_unchanged(GstPad* src_pad, GstCaps* caps) {
    const MiniRef<GstCaps> with_feature(gst_caps_copy(caps));
    gst_caps_features_add(gst_caps_get_features(with_feature.get(), 0),
                          GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION);
    const MiniRef<GstCaps> accepted(gst_pad_peer_query_caps(src_pad, with_feature.get()));
    return gst_caps_can_intersect(accepted.get(), with_feature.get());
}

bool asks_for_meta(GstPad* src_pad, GstCaps* caps) {
    const MiniRef<GstQuery> query(gst_query_new_allocation(caps, FALSE));
    return gst_pad_peer_query(src_pad, query.get()) &&
           gst_query_find_allocation_meta(query.get(), GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE,
                                          nullptr);
}

MiniRef<GstVideoOverlayRectangle> rectangle_of(const draw::Patches& patches,
                                               const draw::Patches::Patch& patch) {
    using Storage = decltype(patches.storage);
    const Rect& rect = patch.rect;
    const gsize size = static_cast<gsize>(rect.width) * rect.height * draw::Sheet::kPixelBytes;
    const MiniRef<GstBuffer> pixels(gst_buffer_new_wrapped_full(
        GST_MEMORY_FLAG_READONLY, patch.pixels, size, 0, size, new Storage(patches.storage),
        [](gpointer storage) { delete static_cast<Storage*>(storage); }));
    gst_buffer_add_video_meta(pixels.get(), GST_VIDEO_FRAME_FLAG_NONE,
                              GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, rect.width, rect.height);
    return MiniRef<GstVideoOverlayRectangle>(
        gst_video_overlay_rectangle_new_raw(pixels.get(), rect.x, rect.y, rect.width, rect.height,
                                            GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA));
}

} // namespace

bool CompositionDemand::exists_after(GstPad* src_pad) {
    MiniRef<GstCaps> caps(gst_pad_get_current_caps(src_pad));
    if (!is_known_.exchange(true) || caps != caps_) {
        exists_ =
            caps && passes_unchanged(src_pad, caps.get()) && asks_for_meta(src_pad, caps.get());
        caps_ = std::move(caps);
    }
    return exists_;
}

void attach_composition(GstBuffer* frame, const draw::Patches& patches) {
    if (patches.all.empty())
        return;
    // Many sinks show only the first of several.
    MiniRef<GstVideoOverlayComposition> composition;
    if (auto* earlier = gst_buffer_get_video_overlay_composition_meta(frame)) {
        composition.reset(gst_video_overlay_composition_copy(earlier->overlay));
        gst_buffer_remove_meta(frame, &earlier->meta);
    }
    for (const auto& patch : patches.all) {
        const auto rectangle = rectangle_of(patches, patch);
        if (composition)
            gst_video_overlay_composition_add_rectangle(composition.get(), rectangle.get());
        else
            composition.reset(gst_video_overlay_composition_new(rectangle.get()));
    }
    gst_buffer_add_video_overlay_composition_meta(frame, composition.get());
}

} // namespace npu::gst
