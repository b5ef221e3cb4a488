#include "base/filter.h"

#include <algorithm>
#include <utility>

#include "base/messages.h"
#include "media/frame_limit.h"
#include "meta/meta.h"

namespace npu::gst {

namespace {

GstBaseTransformClass* parent_class() {
    return static_cast<GstBaseTransformClass*>(g_type_class_peek(GST_TYPE_BASE_TRANSFORM));
}

bool is_flushing(GstPad* pad) {
    GST_OBJECT_LOCK(pad);
    const bool flushing = GST_PAD_IS_FLUSHING(pad);
    GST_OBJECT_UNLOCK(pad);
    return flushing;
}

std::string why_refused(const GstStructure* offered) {
    Size size;
    gst_structure_get_int(offered, "width", &size.width);
    gst_structure_get_int(offered, "height", &size.height);
    if (std::max(size.width, size.height) > kMaxFrameSide)
        return concat("Frames of ", size, " are refused. Scale them to at most ", kMaxFrameSide,
                      " pixels a side, with videoscale.");

    const char* format = gst_structure_get_string(offered, "format");
    const auto& known = pixel_formats();
    if (!format || !gst_structure_has_name(offered, "video/x-raw") ||
        std::any_of(known.begin(), known.end(),
                    [&](const FormatInfo& one) { return g_str_equal(one.name, format); }))
        return "";
    return concat("Frames in the format ", format, " are refused. Put videoconvert first.");
}

} // namespace

Filter::Filter(GstElement* element, OrientationWatch::SpentTag spent_tag)
    : Element(element), orientation_(GST_BASE_TRANSFORM_SINK_PAD(element), spent_tag) {
    // In this mode the base class leaves caps and allocation to the neighbours.
    gst_base_transform_set_passthrough(GST_BASE_TRANSFORM(element), TRUE);
    gst_pad_set_event_full_function(GST_BASE_TRANSFORM_SINK_PAD(element),
                                    [](GstPad*, GstObject* parent, GstEvent* event) {
                                        return of<Filter>(parent).take_event(event);
                                    });
}

void Filter::init_class(GstElementClass* element_class) {
    auto* klass = GST_BASE_TRANSFORM_CLASS(element_class);

    element_class->change_state = [](GstElement* element, GstStateChange change) {
        if (change == GST_STATE_CHANGE_PAUSED_TO_READY)
            of<Filter>(element).begin_interruption();
        return GST_ELEMENT_CLASS(parent_class())->change_state(element, change);
    };
    klass->start = [](GstBaseTransform* base) -> gboolean {
        auto& self = of<Filter>(base);
        self.recover();
        self.info_.reset();
        self.orientation_.forget();
        self.scenes_ = {};
        self.has_seen_results_ = false;
        self.is_interrupted_ = false;
        self.has_explained_refusal_ = false;
        return self.attempt([&] { self.start(); });
    };
    klass->stop = [](GstBaseTransform* base) -> gboolean {
        of<Filter>(base).stop();
        return TRUE;
    };
    klass->set_caps = [](GstBaseTransform* base, GstCaps* caps, GstCaps*) -> gboolean {
        auto& self = of<Filter>(base);
        GST_CAT_INFO_OBJECT(self.category(), base, "Takes %" GST_PTR_FORMAT, caps);
        self.info_.reset();
        self.attempt([&] { self.info_ = video_info_of(caps); });
        return TRUE;
    };
    klass->generate_output = [](GstBaseTransform* base, GstBuffer** output) {
        auto& self = of<Filter>(base);
        MiniRef<GstBuffer> frame(std::exchange(base->queued_buf, nullptr));
        *output = nullptr;
        if (!frame)
            return GST_FLOW_OK;
        GST_CAT_LOG_OBJECT(self.category(), base, "Frame at %" GST_TIME_FORMAT,
                           GST_TIME_ARGS(frame->pts));
        if (!self.attempt([&] { *output = self.process(std::move(frame)).release(); }))
            return GST_FLOW_ERROR;
        return GST_FLOW_OK;
    };
    klass->query = [](GstBaseTransform* base, GstPadDirection direction, GstQuery* query) {
        if (direction == GST_PAD_SINK) {
            if (const auto answered = of<Filter>(base).answer(query))
                return static_cast<gboolean>(*answered);
            of<Filter>(base).explain_refusal(query);
        }
        return parent_class()->query(base, direction, query);
    };
    klass->src_event = [](GstBaseTransform* base, GstEvent* event) {
        if (GST_EVENT_TYPE(event) == GST_EVENT_RECONFIGURE)
            of<Filter>(base).reconfigure();
        return parent_class()->src_event(base, event);
    };
}

GstFlowReturn Filter::take_event(GstEvent* event) {
    const GstEventType type = GST_EVENT_TYPE(event);
    GST_DEBUG_OBJECT(element(), "Event %s", gst_event_type_get_name(type));
    if (type == GST_EVENT_FLUSH_START)
        begin_interruption();
    if (type == GST_EVENT_FLUSH_STOP) {
        is_interrupted_ = false;
        recover();
        // Caps that came after an error have not been read.
        if (const MiniRef<GstCaps> caps{
                gst_pad_get_current_caps(GST_BASE_TRANSFORM_SINK_PAD(element()))})
            attempt([&] { info_ = video_info_of(caps.get()); });
        attempt([&] { flushed(); });
    }
    if (scenes_.changes_scene(event))
        change_scene();
    // A stream that failed has not ended, and no element downstream should act as if it had.
    if (type == GST_EVENT_EOS && has_failed()) {
        gst_event_unref(event);
        return GST_FLOW_FLUSHING;
    }
    if (type == GST_EVENT_EOS)
        attempt([&] { end_of_stream(); });

    if (parent_class()->sink_event(GST_BASE_TRANSFORM(element()), event))
        return GST_FLOW_OK;
    // A stop closes the output before the input. The base class would make an error of an event
    // that comes between the two, and the next frame would carry that to the source.
    if (is_flushing(src_pad()))
        return GST_FLOW_FLUSHING;
    return type == GST_EVENT_CAPS ? GST_FLOW_NOT_NEGOTIATED : GST_FLOW_ERROR;
}

void Filter::begin_interruption() {
    is_interrupted_ = true;
    interrupt();
}

void Filter::change_scene() {
    GST_DEBUG_OBJECT(element(), "A new scene begins");
    attempt([&] { flushed(); });
    // Elements take flushed() for the end of an interruption, but another thread's goes on.
    if (is_interrupted_)
        interrupt();
}

void Filter::explain_refusal(GstQuery* query) {
    GstCaps* offered = nullptr;
    if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS)
        gst_query_parse_caps(query, &offered);
    else if (GST_QUERY_TYPE(query) == GST_QUERY_ACCEPT_CAPS)
        gst_query_parse_accept_caps(query, &offered);
    if (!offered || gst_caps_get_size(offered) == 0)
        return;

    const MiniRef<GstCaps> taken(
        gst_pad_get_pad_template_caps(GST_BASE_TRANSFORM_SINK_PAD(element())));
    if (gst_caps_can_intersect(offered, taken.get()))
        return;
    const std::string why = why_refused(gst_caps_get_structure(offered, 0));
    if (!why.empty() && !has_explained_refusal_.exchange(true))
        post_warning(element(), why);
}

const GstVideoInfo& Filter::info() const {
    if (!info_)
        throw Error(Error::Kind::Settings, "Data arrives without caps, so it is not raw video. ",
                    "Put decodebin, or rawvideoparse, before this element.");
    return *info_;
}

std::shared_ptr<const Results> Filter::expect_results(GstBuffer* frame, const Rect& visible) {
    auto results = results_in(frame, visible);
    has_seen_results_ |= results != nullptr;
    if (has_seen_results_)
        return results;

    expect_no_outputs(frame);
    throw Error(Error::Kind::Settings, "Frames arrive without results. Put npupreprocess ! ",
                "npuinfer ! npudecode before this element, with nothing between that flips, ",
                "crops or encodes the video.");
}

} // namespace npu::gst
