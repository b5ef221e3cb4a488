#include "base/orientation.h"

#include <cstring>

#include <gst/video/video.h>

namespace npu::gst {

namespace {

struct Orientation {
    const char* tag;
    GstVideoOrientationMethod method;
    Turn turn;
};

constexpr Orientation kOrientations[] = {
    {"rotate-0", GST_VIDEO_ORIENTATION_IDENTITY, {false, false, false}},
    {"rotate-90", GST_VIDEO_ORIENTATION_90R, {true, true, false}},
    {"rotate-180", GST_VIDEO_ORIENTATION_180, {false, true, true}},
    {"rotate-270", GST_VIDEO_ORIENTATION_90L, {true, false, true}},
    {"flip-rotate-0", GST_VIDEO_ORIENTATION_HORIZ, {false, true, false}},
    {"flip-rotate-90", GST_VIDEO_ORIENTATION_UR_LL, {true, true, true}},
    {"flip-rotate-180", GST_VIDEO_ORIENTATION_VERT, {false, false, true}},
    {"flip-rotate-270", GST_VIDEO_ORIENTATION_UL_LR, {true, false, false}},
};

/// Ends the search in a pipeline that has a loop.
constexpr int kMaxLinksUpstream = 1000;

GstTagList* tags_in(GstEvent* event) {
    GstTagList* tags = nullptr;
    gst_event_parse_tag(event, &tags);
    return tags;
}

std::optional<Turn> turn_in(const GstTagList* tags) {
    const char* value = nullptr;
    if (!gst_tag_list_peek_string_index(tags, GST_TAG_IMAGE_ORIENTATION, 0, &value))
        return std::nullopt;
    for (const Orientation& orientation : kOrientations) {
        if (std::strcmp(orientation.tag, value) == 0)
            return orientation.turn;
    }
    return std::nullopt;
}

bool has_turning_tag(GstPad* pad) {
    for (guint index = 0;; ++index) {
        const MiniRef<GstEvent> event(gst_pad_get_sticky_event(pad, GST_EVENT_TAG, index));
        if (!event)
            return false;
        if (!turn_in(tags_in(event.get())).value_or(Turn{}).is_none())
            return true;
    }
}

GstVideoOrientationMethod direction_of(GstPad* src_pad) {
    auto method = GST_VIDEO_ORIENTATION_IDENTITY;
    const Ref<GstElement> element(gst_pad_get_parent_element(src_pad));
    if (element && GST_IS_VIDEO_DIRECTION(element.get()))
        g_object_get(element.get(), "video-direction", &method, nullptr);
    return method;
}

/// The pad by which the data of `src_pad` came in. This leads into and out of bins too.
Ref<GstPad> inlet_of(GstPad* src_pad) {
    const Handle<GstIterator, gst_iterator_free> links(gst_pad_iterate_internal_links(src_pad));
    GValue first = G_VALUE_INIT;
    if (!links || gst_iterator_next(links.get(), &first) != GST_ITERATOR_OK)
        return nullptr;
    Ref<GstPad> inlet(GST_PAD(g_value_dup_object(&first)));
    g_value_unset(&first);
    return inlet;
}

/// What is left of the tag's turn, after those that were made since the tag was set.
Turn left_to_do(const Turn& tagged, GstPad* sink_pad) {
    Turn made;
    Ref<GstPad> output(gst_pad_get_peer(sink_pad));
    for (int links = 0; output && links < kMaxLinksUpstream; ++links) {
        const GstVideoOrientationMethod method = direction_of(output.get());
        if (method != GST_VIDEO_ORIENTATION_IDENTITY && has_turning_tag(output.get())) {
            // A turn after that is the user's wish, as it is on a video with no tag.
            if (method == GST_VIDEO_ORIENTATION_AUTO)
                return {};
            for (const Orientation& orientation : kOrientations) {
                if (orientation.method == method)
                    made = orientation.turn.then(made);
            }
        }
        const Ref<GstPad> inlet = inlet_of(output.get());
        output.reset(inlet ? gst_pad_get_peer(inlet.get()) : nullptr);
    }
    return made.inverse().then(tagged);
}

} // namespace

OrientationWatch::OrientationWatch(GstPad* sink_pad, SpentTag spent_tag)
    : pad_(GST_PAD(gst_object_ref(sink_pad))), spent_tag_(spent_tag),
      probe_(gst_pad_add_probe(sink_pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_event, this,
                               nullptr)) {}

OrientationWatch::~OrientationWatch() {
    gst_pad_remove_probe(pad_.get(), probe_);
}

void OrientationWatch::forget() {
    stream_id_.clear();
    stream_tag_ = global_tag_ = std::nullopt;
    upright_ = {};
}

GstPadProbeReturn OrientationWatch::on_event(GstPad*, GstPadProbeInfo* info, gpointer watch) {
    auto& self = *static_cast<OrientationWatch*>(watch);
    GstEvent* event = gst_pad_probe_info_get_event(info);
    if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START)
        self.start_stream(event);
    else if (GST_EVENT_TYPE(event) == GST_EVENT_TAG)
        info->data = self.take_tags(MiniRef<GstEvent>(event)).release();
    else if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS)
        self.update(); // Perhaps a videoflip was given another direction.
    return GST_PAD_PROBE_OK;
}

void OrientationWatch::start_stream(GstEvent* stream_start) {
    const char* id = nullptr;
    gst_event_parse_stream_start(stream_start, &id);
    if (id && stream_id_ == id)
        return;
    forget();
    stream_id_ = id ? id : "";
}

MiniRef<GstEvent> OrientationWatch::take_tags(MiniRef<GstEvent> event) {
    const GstTagList* tags = tags_in(event.get());
    const std::optional<Turn> turn = turn_in(tags);
    // A list replaces the last one of its scope.
    (gst_tag_list_get_scope(tags) == GST_TAG_SCOPE_STREAM ? stream_tag_ : global_tag_) = turn;
    update();
    if (spent_tag_ == SpentTag::Keep || !turn || turn->is_none() || !upright_.is_none())
        return event;

    GstTagList* reset = gst_tag_list_copy(tags);
    gst_tag_list_add(reset, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", nullptr);
    return MiniRef<GstEvent>(gst_event_new_tag(reset));
}

void OrientationWatch::update() {
    const Turn tagged = stream_tag_.value_or(global_tag_.value_or(Turn{}));
    upright_ = tagged.is_none() ? tagged : left_to_do(tagged, pad_.get());
}

} // namespace npu::gst
