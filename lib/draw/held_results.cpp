#include "draw/held_results.h"

#include <algorithm>

namespace npu {

namespace {

/// Two boxes that overlap more are taken for one object.
constexpr float kSameObjectIou = 0.3F;

/// Only so many of the best are matched, which keeps the time for a crowd linear.
constexpr size_t kMatchedParents = 256;

template <typename T>
void add_from(const std::string& stage, const std::vector<T>& held, std::vector<T>& to) {
    std::copy_if(held.begin(), held.end(), std::back_inserter(to),
                 [&](const T& item) { return item.stage == stage; });
}

bool has_findings(const std::string& stage, const Object& object) {
    const auto is_own = [&](const auto& item) { return item.stage == stage; };
    return std::any_of(object.objects.begin(), object.objects.end(), is_own) ||
           std::any_of(object.classes.begin(), object.classes.end(), is_own) ||
           std::any_of(object.attributes.begin(), object.attributes.end(), is_own);
}

/// Tracked objects keep their findings by themselves. Others are recognised by their place.
void add_inside(const std::string& stage, const std::vector<Object>& held,
                std::vector<Object>& objects) {
    const auto end = held.begin() + std::min(held.size(), kMatchedParents);
    for (Object& object : objects) {
        if (object.track_id || has_findings(stage, object))
            continue;
        const auto same = std::max_element(held.begin(), end, [&](const auto& a, const auto& b) {
            return iou(a.box, object.box) < iou(b.box, object.box);
        });
        if (same == end || !(iou(same->box, object.box) > kSameObjectIou))
            continue;
        add_from(stage, same->objects, object.objects);
        add_from(stage, same->classes, object.classes);
        add_from(stage, same->attributes, object.attributes);
    }
}

void add_held(const StageReport& stage, const Results& held, Results& to) {
    if (stage.refines)
        add_inside(stage.name, held.objects, to.objects);
    else if (!stage.tracked)
        add_from(stage.name, held.objects, to.objects);
    add_from(stage.name, held.classes, to.classes);
    add_from(stage.name, held.embeddings, to.embeddings);
    add_from(stage.name, held.attributes, to.attributes);
    // Those of tracked objects have come by themselves.
    const auto is_own = [&](const Segmentation& map) { return map.stage == stage.name; };
    if (std::none_of(to.segmentations.begin(), to.segmentations.end(), is_own))
        add_from(stage.name, held.segmentations, to.segmentations);
}

} // namespace

std::shared_ptr<const Results> HeldResults::complete(std::shared_ptr<const Results> results,
                                                     Size picture, Time now, Time limit) {
    by_stage_.resize(results->stages.size());
    std::shared_ptr<Results> completed;
    for (size_t index = 0; index < by_stage_.size(); ++index) {
        const StageReport& stage = results->stages[index];
        Held& held = by_stage_[index];
        if (stage.inferred) {
            held = {results, picture, now};
            continue;
        }
        if (now - held.since >= limit || !(picture == held.picture))
            held = {};
        if (!held.results)
            continue;
        if (!completed)
            completed = std::make_shared<Results>(*results);
        // Its name is that of the model, which may have been replaced since.
        StageReport as_then = stage;
        as_then.name = held.results->stages[index].name;
        add_held(as_then, *held.results, *completed);
    }
    if (completed)
        return completed;
    return results;
}

} // namespace npu
