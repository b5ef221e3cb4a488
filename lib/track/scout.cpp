#include "track/scout.h"

namespace npu {

Leads Scout::find(const Results& results, const SourceFrame& frame, TrackSettings settings) {
    Results boxes;
    boxes.stages = results.stages;
    for (const Object& object : results.objects)
        boxes.objects.push_back(
            {{object.class_id, {}, object.score, object.stage}, object.box, object.id});
    settings.trail_ms = 0;
    settings.smooth = false;
    settings.spends_ids = false;
    tracker_.track(boxes, {frame.size, frame.pts_ns}, settings);
    Leads leads = tracker_.leads();
    for (const Object& object : results.objects)
        leads.try_emplace(object.id);
    return leads;
}

} // namespace npu
