#include "base/scene_watch.h"

#include <utility>

namespace npu::gst {

namespace {

bool replaces(guint32& seqnum, GstEvent* event) {
    const guint32 before = std::exchange(seqnum, gst_event_get_seqnum(event));
    return before != 0 && before != seqnum;
}

} // namespace

bool SceneWatch::changes_scene(GstEvent* event) {
    switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_STREAM_START:
        return take_stream(event);
    case GST_EVENT_SEGMENT:
        return take_segment(event);
    default:
        return false;
    }
}

bool SceneWatch::take_stream(GstEvent* start) {
    guint group = 0;
    has_group_ = gst_event_parse_group_id(start, &group);
    // The id would not do: sources make it from their URI, which two of them may share.
    return replaces(start_seqnum_, start);
}

bool SceneWatch::take_segment(GstEvent* segment) {
    // For streams with no group, such as an old rtspsrc's, input-selector passes on only the first
    // start. Elsewhere a new segment may merely bridge a gap, as matroskademux's does.
    return replaces(segment_seqnum_, segment) && !has_group_;
}

} // namespace npu::gst
