#include "base/lateness.h"

namespace npu::gst {

void Lateness::observe(GstEvent* event) {
    const std::lock_guard lock(mutex_);
    if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) {
        gst_event_copy_segment(event, &segment_);
    } else if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) {
        earliest_ = 0;
    } else if (GST_EVENT_TYPE(event) == GST_EVENT_QOS) {
        GstClockTimeDiff late_by = 0;
        GstClockTime time = 0;
        gst_event_parse_qos(event, nullptr, nullptr, &late_by, &time);
        // Twice, as video decoders do: the frames that are under way will be late too.
        earliest_ = late_by > 0 && GST_CLOCK_TIME_IS_VALID(time) ? time + 2 * late_by : 0;
    }
}

bool Lateness::is_late(const GstBuffer* frame) const {
    const std::lock_guard lock(mutex_);
    return segment_.format == GST_FORMAT_TIME &&
           gst_segment_to_running_time(&segment_, GST_FORMAT_TIME, frame->pts) < earliest_;
}

} // namespace npu::gst
