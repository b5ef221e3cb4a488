#include "npu/results.h"

#include <algorithm>

namespace npu {

namespace {

template <typename T>
void prepend(std::vector<T>& later, const std::vector<T>& earlier) {
    later.insert(later.begin(), earlier.begin(), earlier.end());
}

template <typename T>
void merge_best_first(std::vector<T>& later, const std::vector<T>& earlier) {
    prepend(later, earlier);
    std::stable_sort(later.begin(), later.end(),
                     [](const T& a, const T& b) { return a.score > b.score; });
}

void keep_within(std::vector<Object>& objects, const Size& picture) {
    for (Object& object : objects) {
        object.box = clip(object.box, {0, 0, picture.width, picture.height});
        keep_within(object.objects, picture);
    }
    const auto is_outside = [](const Object& object) { return object.box.empty(); };
    objects.erase(std::remove_if(objects.begin(), objects.end(), is_outside), objects.end());
}

} // namespace

void Object::move(const Transform& transform) {
    box = transform(box);
    if (corners) {
        for (Point& corner : *corners)
            corner = transform.of(corner);
    }
    for (Keypoint& keypoint : keypoints)
        keypoint.at = transform.of(keypoint.at);
    if (mask)
        mask->box = transform(mask->box);
    for (Point& point : trail)
        point = transform.of(point);
    if (came_from)
        came_from = transform(*came_from);
    for (Object& inner : objects)
        inner.move(transform);
}

bool Results::inferred() const {
    return stages.empty() || std::any_of(stages.begin(), stages.end(), [](const auto& stage) {
               return stage.inferred && !stage.refines;
           });
}

void Results::move_into(const Size& picture, const Transform& transform) {
    for (Object& object : objects)
        object.move(transform);
    keep_within(objects, picture);
    for (Segmentation& segmentation : segmentations)
        segmentation.box = transform(segmentation.box);
    for (Zone& zone : zones) {
        for (Point& point : zone.points)
            point = transform.of(point);
    }
    for (StageReport& stage : stages) {
        for (StageReport::Candidate& candidate : stage.candidates)
            candidate.box = transform(candidate.box);
    }
}

void Results::add_earlier(const Results& earlier) {
    merge_best_first(objects, earlier.objects);
    merge_best_first(classes, earlier.classes);
    prepend(embeddings, earlier.embeddings);
    prepend(attributes, earlier.attributes);
    prepend(segmentations, earlier.segmentations);
    prepend(histograms, earlier.histograms);
    prepend(zones, earlier.zones);
    prepend(events, earlier.events);
    prepend(event_marks, earlier.event_marks);
    prepend(stages, earlier.stages);
}

} // namespace npu
