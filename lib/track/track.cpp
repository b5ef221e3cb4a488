#include "track/track.h"

#include <algorithm>
#include <mutex>

#include "media/box_math.h"

namespace npu {

namespace {

constexpr int kTrailPoints = 32;

/// A score that falls below the object's usual one means that it is partly hidden, and its box is
/// then off. The usual score moves by this share towards each new one.
constexpr float kScoreAdaptation = 0.07F;
/// The box of an echo has this many times the variance of another.
constexpr float kEchoNoise = 6;

/// A missed object is hidden if another covers this share of its place.
constexpr float kHiddenShare = 0.5F;
/// It has left if, this much later, it would be inside the frame by less than that share.
constexpr std::chrono::milliseconds kLeavingTime{500};
constexpr float kStayingShare = 0.75F;

/// Boxes leave doubt until they have had no rival so many times.
constexpr int kSettlingHits = 3;

/// Shared by the process, for trackers may meet in one pipeline, or replace each other.
uint64_t new_track_id() {
    static std::mutex mutex;
    static uint64_t last_id = 0;
    const std::lock_guard lock(mutex);
    return ++last_id;
}

/// Such a box must go on enclosing what the model found in it.
bool has_shape(const Object& object) {
    return object.corners || object.mask || !object.keypoints.empty();
}

void mark_predicted(Object& object) {
    object.predicted = true;
    for (Object& inner : object.objects)
        mark_predicted(inner);
}

void clip_inner_objects(Object& object, const Size& picture) {
    if (object.objects.empty())
        return;
    Results inner;
    inner.objects = std::move(object.objects);
    inner.move_into(picture, {});
    object.objects = std::move(inner.objects);
}

/// Its shape would lie on whatever hides it.
void mark_hidden(Object& object) {
    object.hidden = true;
    object.mask.reset();
    object.keypoints.clear();
    for (Object& inner : object.objects)
        mark_hidden(inner);
}

} // namespace

Track::Track(uint64_t serial, Object object, const Detection& detection, StreamTime time,
             const Point& velocity)
    : motion_(detection.sighting, time, velocity), usual_score_(detection.score), serial_(serial),
      first_box_(object.box), look_(detection.look), seen_(std::move(object)) {
    seen_.track_id.reset();
}

void Track::see(Object&& object, const Detection& detection, const Match& match, StreamTime time,
                const TrackSettings& settings) {
    const float fall = std::max(usual_score_ / std::max(detection.score, 0.01F), 1.0F);
    if (match.reason == Match::Reason::Look)
        motion_ = Motion(detection.sighting, time);
    else if (match.reason == Match::Reason::Nearness)
        motion_.leap(detection.sighting, time);
    else
        motion_.correct(detection.sighting, time,
                        fall * fall * fall * (detection.is_echo() ? kEchoNoise : 1));
    usual_score_ += kScoreAdaptation * (detection.score - usual_score_);
    if (detection.look.is_known() && !(detection.is_echo() && look_.is_known()))
        look_.learn(detection.look);

    object.track_id = seen_.track_id;
    // The id moves to an object that was in sight elsewhere. Nothing went the way between.
    if (match.reason == Match::Reason::Look && misses_ == 0)
        object.came_from = object.box;
    if (object.embeddings.empty())
        object.embeddings = std::move(seen_.embeddings);
    seen_ = std::move(object);
    if (settings.smooth && !has_shape(seen_))
        seen_.box = motion_.box_at(time);

    clear_hits_ = match.is_contested || misses_ > 0 ? 0 : std::min(clear_hits_ + 1, kSettlingHits);
    misses_ = 0;
    is_hidden_ = false;
    has_left_ = false;
}

void Track::miss(const Detections& others, StreamTime time, const TrackSettings& settings) {
    if (misses_++ == 0) {
        missed_since_ = time;
        has_left_ = share_covered(motion_.box_at(time + kLeavingTime), box_of(others.frame())) <
                    kStayingShare;
    }
    seen_.came_from.reset();
    is_hidden_ = false;
    if (!has_id() || 1000 * motion_.seconds_until(time) >= settings.hold_ms)
        return;
    const Box place = motion_.box_at(time);
    for (const int index : others.near(place))
        is_hidden_ |= share_covered(place, others[index].sighting.box) > kHiddenShare;
}

void Track::prove(float evidence, const TrackSettings& settings) {
    evidence_ += evidence;
    if (evidence_ < settings.min_hits)
        return;
    seen_.track_id = settings.spends_ids ? new_track_id() : serial_;
    seen_.came_from = first_box_;
}

bool Track::has_ended(StreamTime time, const TrackSettings& settings) const {
    if (!has_id())
        return misses_ > 1;
    // Whoever has left and comes back makes a new visit.
    return is_missed_for(settings.max_age_ms, time) &&
           (!look_.is_known() || has_left_ || is_missed_for(settings.appearance_age_ms, time));
}

std::vector<Point> Track::walk_to(const Point& foot, StreamTime now, StreamTime length) {
    const auto is_recent = [&](const Footprint& step) { return now - step.time < length; };
    trail_.erase(trail_.begin(), std::find_if(trail_.begin(), trail_.end(), is_recent));
    if (length.count() == 0)
        return {};

    std::vector<Point> points(trail_.size() + 1, foot);
    std::transform(trail_.begin(), trail_.end(), points.begin(),
                   [](const Footprint& step) { return step.at; });
    if (trail_.empty() || now - trail_.back().time >= length / kTrailPoints)
        trail_.push_back({foot, now});
    return points;
}

void Track::show(const Timeline& timeline, bool is_predicted, const TrackSettings& settings,
                 std::vector<Object>& objects) {
    const StreamTime now = timeline.now();
    Object& object = objects.emplace_back(seen_);
    // It reaches no further out of the frame than the model's own box did.
    const Box bounds = around(box_of(timeline.frame().size), motion_.last().box);
    if (is_predicted || is_hidden_) {
        object.move(motion_.shift_by(now));
        object.came_from = seen_.came_from;
        mark_predicted(object);
    }
    clip_inner_objects(object, timeline.frame().size);
    if (is_hidden_)
        mark_hidden(object);
    object.box = common_to(object.box, bounds);
    if (object.box.empty()) {
        objects.pop_back();
        return;
    }
    const Point foot = timeline.frame().foot_of(object.box);
    object.trail = walk_to(foot, now, std::chrono::milliseconds(settings.trail_ms));
}

void Track::add_lead(StreamTime now, Leads& leads) const {
    if (misses_ == 0)
        leads[seen_.id] = {true, serial_, !has_id() || clear_hits_ < kSettlingHits,
                           motion_.shift_by(now)};
}

void Track::rescale(const Transform& transform) {
    motion_.rescale(transform);
    seen_.move(transform);
    first_box_ = transform(first_box_);
    for (Footprint& step : trail_)
        step.at = transform.of(step.at);
}

} // namespace npu
