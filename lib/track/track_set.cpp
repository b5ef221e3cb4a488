#include "track/track_set.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "track/assignment.h"
#include "track/box_index.h"

namespace npu {

namespace {

/// Bounds the time of the assignment where everything overlaps.
constexpr size_t kMaxOptions = 16;
constexpr int kTrailPoints = 32;

/// Both boxes of a pair grow by this many standard deviations of the track's position, so that a
/// new or long hidden track finds an object which no longer overlaps it.
constexpr float kReach = 0.7F;
/// A weak object, or one of another class, continues a track only if it overlaps this well.
constexpr float kCloseIou = 0.5F;
/// Weights of a pair, which give a contested object to the surer track.
constexpr float kUnsureWeight = 0.8F;
constexpr float kOtherClassWeight = 0.5F;

/// Shared by the process, for trackers may meet in one pipeline, or replace each other.
uint64_t new_track_id() {
    static std::mutex mutex;
    static uint64_t last_id = 0;
    const std::lock_guard lock(mutex);
    return ++last_id;
}

Box widened(const Box& box, float by) {
    return {box.x1 - by, box.y1 - by, box.x2 + by, box.y2 + by};
}

/// Of two who overlap, the taller is nearer, so heights tell them apart.
float likeness_of_heights(const Box& a, const Box& b) {
    const float ratio = std::min(a.height(), b.height()) / std::max(a.height(), b.height());
    return ratio * ratio;
}

/// Such a box must go on enclosing what the model found in it.
bool has_shape(const Object& object) {
    return object.corners || object.mask || !object.keypoints.empty();
}

void keep_best(std::vector<Option>& options) {
    if (options.size() <= kMaxOptions)
        return;
    std::nth_element(options.begin(), options.begin() + kMaxOptions, options.end(),
                     [](const Option& a, const Option& b) { return a.gain > b.gain; });
    options.resize(kMaxOptions);
}

void mark_predicted(Object& object) {
    object.predicted = true;
    for (Object& inner : object.objects)
        mark_predicted(inner);
}

} // namespace

void TrackSet::Track::see(Object object, StreamTime time, const TrackSettings& settings) {
    motion.correct(object.box, time);
    seen = std::move(object);
    if (settings.smooth && !has_shape(seen))
        seen.box = motion.box_at(time);
    hits += id ? 0 : 1;
    misses = 0;
}

void TrackSet::Track::miss(StreamTime time) {
    if (misses++ == 0)
        missed_since = time;
}

bool TrackSet::Track::has_ended(StreamTime time, const TrackSettings& settings) const {
    if (!id)
        return misses > 1;
    // Counted from the first miss, so that no track ends only because the model is slow.
    return misses > 0 && time - missed_since >= std::chrono::milliseconds(settings.max_age_ms);
}

std::vector<Point> TrackSet::Track::walk_to(const Point& foot, StreamTime now, StreamTime length) {
    const auto is_recent = [&](const Footprint& step) { return now - step.time < length; };
    trail.erase(trail.begin(), std::find_if(trail.begin(), trail.end(), is_recent));
    if (length.count() == 0)
        return {};

    std::vector<Point> points(trail.size() + 1, foot);
    std::transform(trail.begin(), trail.end(), points.begin(),
                   [](const Footprint& step) { return step.at; });
    if (trail.empty() || now - trail.back().time >= length / kTrailPoints)
        trail.push_back({foot, now});
    return points;
}

void TrackSet::match(Pass pass, const std::vector<Object>& found, StreamTime time,
                     const TrackSettings& settings, std::vector<int>& object_of_track) const {
    std::vector<BoxIndex::Entry> entries;
    for (size_t index = 0; index < found.size(); ++index) {
        if ((found[index].score >= settings.high_threshold) == (pass == Pass::Strong))
            entries.push_back({found[index].box, static_cast<int>(index)});
    }
    if (entries.empty())
        return;
    const BoxIndex boxes(std::move(entries));

    std::vector<std::vector<Option>> rows(tracks_.size());
    std::vector<int> near;
    std::vector<Option> options;
    for (size_t row = 0; row < tracks_.size(); ++row) {
        if (object_of_track[row] != kUnassigned)
            continue;
        const Track& track = tracks_[row];
        const float reach = kReach * track.motion.doubt_at(time);
        const Box expected = track.motion.box_at(time);
        const float weight = track.id && track.misses == 0 ? 1 : kUnsureWeight;

        options.clear();
        boxes.find(widened(expected, 2 * reach), near);
        for (const int index : near) {
            const Object& object = found[index];
            const bool is_same_class = object.class_id == track.seen.class_id;
            const bool is_credible = is_same_class && object.score >= settings.start_threshold;
            const float overlap = iou(widened(expected, reach), widened(object.box, reach)) *
                                  likeness_of_heights(expected, object.box);
            if (overlap > settings.iou_threshold && (is_credible || overlap > kCloseIou))
                options.push_back(
                    {index, overlap * weight * (is_same_class ? 1 : kOtherClassWeight)});
        }
        keep_best(options);
        rows[row] = options;
    }

    const std::vector<int> chosen = assign(rows, found.size());
    for (size_t row = 0; row < tracks_.size(); ++row) {
        if (chosen[row] != kUnassigned)
            object_of_track[row] = chosen[row];
    }
}

int TrackSet::update(std::vector<Object> found, StreamTime time, const TrackSettings& settings) {
    const size_t excess = found.size() - std::min(found.size(), kMaxObjects);
    found.resize(found.size() - excess);

    std::vector<int> object_of_track(tracks_.size(), kUnassigned);
    match(Pass::Strong, found, time, settings, object_of_track);
    match(Pass::Weak, found, time, settings, object_of_track);

    std::vector<bool> is_taken(found.size());
    for (size_t row = 0; row < tracks_.size(); ++row) {
        if (const int index = object_of_track[row]; index != kUnassigned) {
            is_taken[index] = true;
            tracks_[row].see(std::move(found[index]), time, settings);
        } else {
            tracks_[row].miss(time);
        }
    }
    for (size_t index = 0; index < found.size(); ++index) {
        if (!is_taken[index] && found[index].score >= settings.start_threshold)
            tracks_.push_back({Motion(found[index].box, time), std::move(found[index])});
    }

    for (Track& track : tracks_) {
        // What is there from the start has had no chance to prove itself.
        if (!track.id && (track.hits >= settings.min_hits || !has_begun_))
            track.id = new_track_id();
    }
    has_begun_ = true;
    has_news_ = true;
    forget_ended(time, settings);
    return excess;
}

void TrackSet::forget_ended(StreamTime time, const TrackSettings& settings) {
    const auto has_ended = [&](const Track& track) { return track.has_ended(time, settings); };
    tracks_.erase(std::remove_if(tracks_.begin(), tracks_.end(), has_ended), tracks_.end());
    if (tracks_.size() <= 2 * kMaxObjects)
        return;
    const auto limit = tracks_.begin() + 2 * kMaxObjects;
    std::nth_element(tracks_.begin(), limit, tracks_.end(),
                     [](const Track& a, const Track& b) { return a.misses < b.misses; });
    tracks_.erase(limit, tracks_.end());
}

bool TrackSet::seems_hung(StreamTime now) {
    const StreamTime silence = now - silent_since_.value_or(now);
    if (std::exchange(has_news_, false) || !silent_since_) {
        silent_since_ = now;
        last_silence_ = silence;
        return false;
    }
    return silence > Motion::kLongestCourse && silence > 2 * last_silence_;
}

void TrackSet::show(const Timeline& timeline, bool is_predicted, const TrackSettings& settings,
                    std::vector<Object>& objects) {
    const StreamTime now = timeline.now();
    if (seems_hung(now))
        return;
    for (Track& track : tracks_) {
        if (track.misses > 0)
            continue;
        Object& object = objects.emplace_back(track.seen);
        object.track_id = track.id;
        if (is_predicted) {
            object.move(track.motion.shift_by(now));
            mark_predicted(object);
        }
        const Point foot = timeline.frame().foot_of(object.box);
        object.trail = track.walk_to(foot, now, std::chrono::milliseconds(settings.trail_ms));
    }
}

void TrackSet::rescale(const Transform& transform) {
    for (Track& track : tracks_) {
        track.motion.rescale(transform);
        track.seen.move(transform);
        for (Footprint& step : track.trail)
            step.at = transform.of(step.at);
    }
}

} // namespace npu
