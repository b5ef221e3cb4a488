#include "track/track_set.h"

#include <algorithm>
#include <utility>

#include "track/camera_turn.h"
#include "track/matching.h"

namespace npu {

namespace {

/// Boxes that overlap this well are most likely one object, such as a car that is also a truck.
constexpr float kTwinIou = 0.8F;
/// A box that may be the double of another proves itself by lasting, at so many sure sightings a
/// second. For an echo, that is if nothing covered it.
constexpr float kTwinEvidence = 1;
constexpr float kEchoEvidence = 3;

/// Whether a better detection, or one that has an id, has nearly the same box.
bool is_twin(int index, const Detections& detections, const std::vector<bool>& has_id) {
    const Box& box = detections[index].sighting.box;
    const std::vector<int>& near = detections.near(box);
    return std::any_of(near.begin(), near.end(), [&](int other) {
        return (other < index || has_id[other]) &&
               iou(box, detections[other].sighting.box) > kTwinIou;
    });
}

} // namespace

void TrackSet::compare_strangers(const Detections& detections, const std::vector<Match>& matches) {
    const Track* before = nullptr;
    for (size_t row = 0; row < matches.size(); ++row) {
        if (!matches[row].is_found() || !tracks_[row].has_id())
            continue;
        if (before)
            judge_.note_strangers(before->look(), detections[matches[row].detection].look);
        before = &tracks_[row];
    }
}

void TrackSet::start_tracks(std::vector<Object>& found, const Detections& detections,
                            StreamTime time, const TrackSettings& settings,
                            std::vector<Match>& matches) {
    std::vector<bool> is_taken(found.size());
    for (const Match& match : matches) {
        if (match.is_found())
            is_taken[match.detection] = true;
    }
    const Point velocity = common_velocity(tracks_);
    for (size_t index = 0; index < found.size(); ++index) {
        if (is_taken[index] || detections[index].score < settings.start_threshold)
            continue;
        tracks_.emplace_back(++serial_, std::move(found[index]), detections[index], time, velocity);
        matches.push_back({static_cast<int>(index)});
    }
}

void TrackSet::prove_newcomers(const Detections& detections, const std::vector<Match>& matches,
                               size_t first_new, float seconds, const TrackSettings& settings) {
    std::vector<bool> has_id(detections.size());
    for (size_t row = 0; row < first_new; ++row) {
        if (matches[row].is_found())
            has_id[matches[row].detection] = tracks_[row].has_id();
    }
    for (size_t row = 0; row < tracks_.size(); ++row) {
        const Match& match = matches[row];
        // A leap proves nothing until the next sighting bears it out.
        if (tracks_[row].has_id() || !match.is_found() || match.reason == Match::Reason::Nearness)
            continue;
        const Detection& detection = detections[match.detection];
        const bool is_sure = row >= first_new || detection.score >= settings.high_threshold;
        const float strength = is_sure ? 1 : detection.score / settings.high_threshold;
        float evidence = strength * strength;
        if (detection.is_echo())
            evidence = std::min(evidence, kEchoEvidence * seconds * (1 - detection.overshadowed));
        else if (is_twin(match.detection, detections, has_id))
            evidence = std::min(evidence, kTwinEvidence * seconds);
        else if (!updated_at_) // What is there from the start has had no chance to prove itself.
            evidence = settings.min_hits;
        tracks_[row].prove(evidence, settings);
    }
}

int TrackSet::update(std::vector<Object> found, const Size& frame, StreamTime time,
                     const TrackSettings& settings) {
    const size_t excess = found.size() - std::min(found.size(), kMaxObjects);
    found.resize(found.size() - excess);
    const float seconds =
        std::max(0.0F, std::chrono::duration<float>(time - updated_at_.value_or(time)).count());

    const Detections detections(found, frame);
    std::vector<Match> matches = match(tracks_, detections, judge_, time, settings);
    follow_camera(tracks_, matches, detections, time, seconds);
    if (detections.have_looks())
        compare_strangers(detections, matches);
    const size_t known = tracks_.size();
    for (size_t row = 0; row < known; ++row) {
        if (const Match& match = matches[row]; match.is_found())
            tracks_[row].see(std::move(found[match.detection]), detections[match.detection], match,
                             time, settings);
        else
            tracks_[row].miss(detections, time, settings);
    }
    start_tracks(found, detections, time, settings, matches);
    prove_newcomers(detections, matches, known, seconds, settings);

    updated_at_ = time;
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
                     [](const Track& a, const Track& b) { return a.misses() < b.misses(); });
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
    if (seems_hung(timeline.now()))
        return;
    std::vector<std::pair<float, size_t>> order;
    order.reserve(tracks_.size());
    for (size_t row = 0; row < tracks_.size(); ++row) {
        if (tracks_[row].is_shown())
            order.emplace_back(-tracks_[row].score(), row);
    }
    std::sort(order.begin(), order.end());
    objects.reserve(objects.size() + order.size());
    for (const auto& [rank, row] : order)
        tracks_[row].show(timeline, is_predicted, settings, objects);
}

void TrackSet::add_leads(StreamTime now, Leads& leads) const {
    for (const Track& track : tracks_)
        track.add_lead(now, leads);
}

void TrackSet::rescale(const Transform& transform) {
    for (Track& track : tracks_)
        track.rescale(transform);
}

} // namespace npu
