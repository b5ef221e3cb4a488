#pragma once

#include <gst/gst.h>

namespace npu::gst {

/// Notices that another stream takes over a pad with no flush, as behind input-selector or concat.
class SceneWatch {
public:
    /// To be given each event that comes downstream. The first stream is no change.
    bool changes_scene(GstEvent* event);

private:
    bool take_stream(GstEvent* start);
    bool take_segment(GstEvent* segment);

    // An event that is only sent again keeps its number. 0 is none.
    guint32 start_seqnum_ = 0;
    guint32 segment_seqnum_ = 0;
    bool has_group_ = false;
};

} // namespace npu::gst
