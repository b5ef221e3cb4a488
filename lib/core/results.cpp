#include "core/results.h"

#include <algorithm>

namespace npu {

namespace {

template <typename T>
void merge_best_first(std::vector<T>& later, const std::vector<T>& earlier) {
    later.insert(later.begin(), earlier.begin(), earlier.end());
    std::stable_sort(later.begin(), later.end(),
                     [](const T& a, const T& b) { return a.score > b.score; });
}

} // namespace

void Results::move_into(const Size& picture, const Transform& transform) {
    for (Object& object : objects)
        object.box = clip(transform(object.box), {0, 0, picture.width, picture.height});
    const auto is_outside = [](const Object& object) { return object.box.empty(); };
    objects.erase(std::remove_if(objects.begin(), objects.end(), is_outside), objects.end());
    for (Segmentation& segmentation : segmentations)
        segmentation.box = transform(segmentation.box);
}

void Results::add_earlier(const Results& earlier) {
    merge_best_first(objects, earlier.objects);
    merge_best_first(classes, earlier.classes);
    if (embedding.empty())
        embedding = earlier.embedding;
    segmentations.insert(segmentations.begin(), earlier.segmentations.begin(),
                         earlier.segmentations.end());
}

} // namespace npu
