#include "elements/interop/merge.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "results/object_ids.h"

namespace npu::gst {

namespace {

/// In pixels. It covers rounding to whole pixels, also on both sides of a scaler.
constexpr float kSlack = 3;

float distance(const Box& a, const Box& b) {
    return std::max({std::abs(a.x1 - b.x1), std::abs(a.y1 - b.y1), std::abs(a.x2 - b.x2),
                     std::abs(a.y2 - b.y2)});
}

template <typename T>
void sort_best_first(std::vector<T>& found) {
    std::stable_sort(found.begin(), found.end(),
                     [](const T& a, const T& b) { return a.score > b.score; });
}

} // namespace

Merger::Merger(const std::vector<std::string>& labels) {
    for (const std::string& label : labels)
        class_ids_.emplace(label, next_class_id_++);
}

void Merger::merge(Results& own, Results foreign) {
    merge(own.objects, std::move(foreign.objects));
    merge(own.classes, std::move(foreign.classes));
}

void Merger::merge(std::vector<Object>& own, std::vector<Object> foreign) {
    std::multimap<float, size_t> unmatched; // By left edge.
    for (size_t index = 0; index < own.size(); ++index)
        unmatched.emplace(own[index].box.x1, index);

    for (Object& object : foreign) {
        auto inner = std::exchange(object.objects, {});
        auto classes = std::exchange(object.classes, {});
        const auto track = object.track_id;

        const auto last = unmatched.upper_bound(object.box.x1 + kSlack);
        auto twin = last;
        float least = kSlack;
        for (auto near = unmatched.lower_bound(object.box.x1 - kSlack); near != last; ++near) {
            const Object& candidate = own[near->second];
            if (candidate.label == object.label && distance(candidate.box, object.box) < least) {
                least = distance(candidate.box, object.box);
                twin = near;
            }
        }
        const size_t index = twin == last ? own.size() : twin->second;
        if (twin == last) {
            number(object);
            own.push_back(std::move(object));
        } else {
            unmatched.erase(twin);
        }

        if (track)
            own[index].track_id = track;
        merge(own[index].classes, std::move(classes));
        merge(own[index].objects, std::move(inner));
    }
    number_objects(own);
    sort_best_first(own);
}

void Merger::merge(std::vector<Classification>& own, std::vector<Classification> foreign) {
    for (Classification& found : foreign) {
        const auto is_same = [&](const Classification& known) {
            return known.label == found.label;
        };
        if (std::none_of(own.begin(), own.end(), is_same)) {
            number(found);
            own.push_back(std::move(found));
        }
    }
    sort_best_first(own);
}

void Merger::number(Classification& found) {
    if (!std::isfinite(found.score))
        found.score = 0;
    if (found.class_id >= 0)
        return;
    const auto [entry, is_new] = class_ids_.emplace(found.label, next_class_id_);
    next_class_id_ += is_new;
    found.class_id = entry->second;
}

} // namespace npu::gst
