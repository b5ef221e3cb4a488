#include "decoders/common/selection.h"

#include <utility>

namespace npu {

void Selector::select(Results& results, const Rect& picture, const DecodeOptions& options) {
    std::vector<Object> all = std::exchange(results.objects, {});
    std::vector<Object*> order;
    for (Object& object : all) {
        object.box = clip(object.box, picture);
        if (object.score >= options.least_score() && object.score > 0 && !object.box.empty() &&
            is_wanted(object.class_id, options))
            order.push_back(&object);
    }
    std::stable_sort(order.begin(), order.end(),
                     [](const Object* a, const Object* b) { return a->score > b->score; });

    StageReport report;
    suppressor_.start(order.size(), options.iou_threshold, false);
    for (Object* object : order) {
        const bool is_weak = object->score < options.score_threshold;
        const bool is_exhausted = suppressor_.is_exhausted();
        if (!is_exhausted && !suppressor_.admit(object->class_id, {object->box}))
            continue;
        if (options.weak_threshold < 1)
            report.candidates.push_back({object->class_id, object->score, object->box});
        if (is_weak)
            continue;
        if (is_exhausted || static_cast<int>(results.objects.size()) == options.max_detections)
            ++report.dropped;
        else
            results.objects.push_back(std::move(*object));
    }
    if (report.dropped > 0 || !report.candidates.empty())
        results.stages.push_back(std::move(report));
}

} // namespace npu
