#pragma once

#include <mutex>

#include "base/handles.h"

namespace npu::gst {

/// Tells from a sink's QoS events which frames would reach it too late. Any thread may call it.
class Lateness {
public:
    Lateness() { gst_segment_init(&segment_, GST_FORMAT_UNDEFINED); }

    /// Takes in a QoS or segment event, or a flush.
    void observe(GstEvent* event);
    bool is_late(const GstBuffer* frame) const;

private:
    mutable std::mutex mutex_;
    GstSegment segment_{};
    GstClockTime earliest_ = 0; ///< The running time from which frames can be in time.
};

} // namespace npu::gst
