#pragma once

#include <optional>

#include <gst/base/gstbasetransform.h>

#include "base/element.h"
#include "base/orientation.h"
#include "base/scene_watch.h"
#include "base/video.h"
#include "npu/results.h"

namespace npu::gst {

/// An element through which video passes with its caps unchanged, on the caller's thread.
/// Its methods may throw.
class Filter : public Element {
public:
    explicit Filter(GstElement* element,
                    OrientationWatch::SpentTag spent_tag = OrientationWatch::SpentTag::Keep);

    static GType parent_type() { return GST_TYPE_BASE_TRANSFORM; }
    static void init_class(GstElementClass* element_class);

protected:
    virtual void start() {}
    virtual void stop() {}
    /// Returns the frame to pass on, which may be the same one.
    virtual MiniRef<GstBuffer> process(MiniRef<GstBuffer> frame) = 0;
    virtual void end_of_stream() {}
    /// Called on any thread before a flush or a stop, which must wait for process() to return.
    virtual void interrupt() {}
    /// Called after a flush or a change of scene: the next frame does not follow from the last.
    virtual void flushed() {}
    /// Called on any thread when something downstream has changed.
    virtual void reconfigure() {}
    /// Called on any thread for a query from upstream. With no result, the query goes on.
    virtual std::optional<bool> answer(GstQuery* /*query*/) { return std::nullopt; }

    GstPad* src_pad() const { return GST_BASE_TRANSFORM_SRC_PAD(element()); }
    const GstVideoInfo& info() const;
    const Turn& upright() const { return orientation_.upright(); }

    /// For elements that show results. A first frame without any means a miswired pipeline.
    std::shared_ptr<const Results> expect_results(GstBuffer* frame, const Rect& visible);

private:
    GstFlowReturn take_event(GstEvent* event);
    void begin_interruption();
    void change_scene();

    /// GStreamer's own "not-negotiated" names no cause. It is a warning, as upstream may yet adapt.
    void explain_refusal(GstQuery* query);

    std::optional<GstVideoInfo> info_;
    OrientationWatch orientation_;
    SceneWatch scenes_;
    bool has_seen_results_ = false;
    std::atomic<bool> is_interrupted_{false};
    std::atomic<bool> has_explained_refusal_{false};
};

/// Lets metadata be changed. The pixels stay shared.
inline MiniRef<GstBuffer> make_writable(MiniRef<GstBuffer> buffer) {
    return MiniRef<GstBuffer>(gst_buffer_make_writable(buffer.release()));
}

} // namespace npu::gst
