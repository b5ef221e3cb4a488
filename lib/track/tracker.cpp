#include "track/tracker.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "media/box_math.h"

namespace npu {

namespace {

/// The objects that one set of tracks follows.
struct Source {
    StageReport* report;
    std::vector<Object> objects{};
};

/// Takes the objects to be tracked out of `results`. The first source is `unnamed`, for those
/// whose stage has no report.
std::vector<Source> take_sources(Results& results, StageReport& unnamed) {
    std::vector<Source> sources{{&unnamed}};
    const auto source_named = [&](const std::string& name) {
        return std::find_if(sources.begin() + 1, sources.end(),
                            [&](const Source& source) { return source.report->name == name; });
    };
    for (StageReport& report : results.stages) {
        if (!report.refines && source_named(report.name) == sources.end())
            sources.push_back({&report});
    }

    const auto source_of = [&](const Object& object) {
        const auto named = source_named(object.stage);
        return named == sources.end() ? sources.begin() : named;
    };
    std::vector<Object>& objects = results.objects;
    const auto has_no_score = [](const Object& object) { return std::isnan(object.score); };
    objects.erase(std::remove_if(objects.begin(), objects.end(), has_no_score), objects.end());
    if (objects.empty())
        return sources;

    // An object is large, and usually all are of one model.
    const auto first = source_of(objects.front());
    const auto is_of_first = [&](const Object& object) { return source_of(object) == first; };
    if (!first->report->tracked && std::all_of(objects.begin(), objects.end(), is_of_first)) {
        first->objects.swap(objects);
        return sources;
    }
    std::vector<Object> already_tracked;
    for (Object& object : objects) {
        Source& source = *source_of(object);
        (source.report->tracked ? already_tracked : source.objects).push_back(std::move(object));
    }
    results.objects = std::move(already_tracked);
    return sources;
}

/// An object is large, so each is moved only once.
void sort_best_first(std::vector<Object>& objects) {
    const auto is_better = [](const Object& a, const Object& b) { return a.score > b.score; };
    if (std::is_sorted(objects.begin(), objects.end(), is_better))
        return;
    std::vector<std::reference_wrapper<Object>> order(objects.begin(), objects.end());
    std::stable_sort(order.begin(), order.end(), is_better);
    std::vector<Object> sorted;
    sorted.reserve(objects.size());
    for (Object& object : order)
        sorted.push_back(std::move(object));
    objects = std::move(sorted);
}

/// Drops the boxes that are outside the picture, or not numbers. One that reaches out of it by a
/// plausible length stays whole, for it tells the object's true size.
void drop_strays(std::vector<Object>& objects, const Size& picture) {
    const Box inside = box_of(picture);
    const Box plausible = widened(inside, std::max(inside.x2, inside.y2));
    const auto is_stray = [&](const Object& object) {
        return object.box.empty() || common_to(object.box, inside).empty();
    };
    objects.erase(std::remove_if(objects.begin(), objects.end(), is_stray), objects.end());
    for (Object& object : objects) {
        Box& box = object.box;
        if (box.x1 < plausible.x1 || box.y1 < plausible.y1 || box.x2 > plausible.x2 ||
            box.y2 > plausible.y2)
            box = common_to(box, inside);
    }
}

} // namespace

void Tracker::begin(const FrameStamp& frame) {
    if (!timeline_.advance(frame))
        sets_.clear();
    if (!(frame.size == size_)) {
        for (TrackSet& set : sets_)
            set.rescale(Transform::between({0, 0, size_.width, size_.height},
                                           {0, 0, frame.size.width, frame.size.height}));
    }
    size_ = frame.size;
}

Leads Tracker::leads() const {
    Leads leads;
    for (const TrackSet& set : sets_)
        set.add_leads(timeline_.now(), leads);
    return leads;
}

void Tracker::track(Results& results, const FrameStamp& frame, const TrackSettings& settings) {
    begin(frame);
    StageReport unnamed;
    std::vector<Source> sources = take_sources(results, unnamed);
    sets_.resize(sources.size());

    for (size_t index = 0; index < sources.size(); ++index) {
        auto& [report, found] = sources[index];
        if (report->tracked)
            continue;
        if (report->inferred) {
            drop_strays(found, size_);
            sort_best_first(found);
            const StreamTime time =
                report->late_from ? timeline_.time_of(*report->late_from) : timeline_.now();
            report->dropped += sets_[index].update(std::move(found), size_, time, settings);
        }
        const bool is_predicted = !report->inferred || report->late_from;
        sets_[index].show(timeline_, is_predicted, settings, results.objects);
    }

    for (StageReport& report : results.stages)
        report.tracked |= !report.refines;
    sort_best_first(results.objects);
}

} // namespace npu
