#include "track/matching.h"

#include <algorithm>
#include <cmath>

#include "media/box_math.h"
#include "track/assignment.h"

namespace npu {

namespace {

/// Bounds the time of the assignment where everything overlaps.
constexpr size_t kMaxOptions = 16;

/// Both boxes of a pair grow by this many standard deviations of the track's position, so that a
/// new or long hidden track finds an object which no longer overlaps it.
constexpr float kReach = 0.8F;
/// A weak object, or one of another class, continues a track only if it overlaps this well.
constexpr float kCloseIou = 0.5F;
/// An echo must overlap better still.
constexpr float kEchoIou = 0.6F;
/// Weights of a pair, which give a contested object to the surer track.
constexpr float kMissedWeight = 0.9F;
constexpr float kUnprovenWeight = 0.45F;
constexpr float kEchoWeight = 0.5F;
constexpr float kOtherClassWeight = 0.5F;

/// How many of its lengths an object may move between its first sightings, and how alike
/// their sizes must then be.
constexpr float kLongestLeap = 1.5F;
constexpr float kLeapLikeness = 0.7F;

/// What the same look adds to an overlap, and what another takes from it.
constexpr float kLookReward = 0.6F;
constexpr float kLookPenalty = 0.6F;
/// From this verdict on, the look alone continues a track.
constexpr float kConvincingLook = 0.2F;
/// It does so within this many of the object's sizes, and that many more each second.
constexpr float kRoam = 1.5F;
constexpr float kRoamSpeed = 1;

float ratio_of(float a, float b) {
    return std::min(a, b) / std::max(a, b);
}

void keep_best(std::vector<Option>& options) {
    if (options.size() <= kMaxOptions)
        return;
    std::nth_element(options.begin(), options.begin() + kMaxOptions, options.end(),
                     [](const Option& a, const Option& b) { return a.gain > b.gain; });
    options.resize(kMaxOptions);
}

/// A sliver at the frame's edge doubles with a small step. So both boxes of a pair go on beyond the
/// edge, until the one that was found has `size`.
void complete(Cut cut, float size, float& low, float& high, float& other_low, float& other_high) {
    const float more = std::max(0.0F, size - (high - low));
    if (cut == Cut::Low) {
        low -= more;
        other_low -= more;
    } else if (cut == Cut::High) {
        high += more;
        other_high += more;
    }
}

/// One track's search for its object.
class Search {
public:
    Search(const Track& track, const Detections& detections, StreamTime time,
           const TrackSettings& settings)
        : track_(track), settings_(settings), frame_(box_of(detections.frame())),
          expected_(track.motion().box_at(time)), reach_(kReach * track.motion().doubt_at(time)),
          has_place_(!track.look().is_known() || !track.is_missed_for(settings.max_age_ms, time)),
          uses_look_(detections.have_looks() && track.has_id() && track.look().is_known()) {
        if (uses_look_ && !track.has_left())
            roam_ =
                track.motion().scale() * (kRoam + kRoamSpeed * track.motion().seconds_until(time));
    }

    Box area() const {
        const Box close = widened(expected_, 2 * reach_);
        return roam_ > 0 ? around(close, widened(track_.motion().last().box, roam_)) : close;
    }

    /// 0 if it is too little for the detection to continue the track.
    float overlap_with(const Detection& detection) const {
        const Sighting& found = detection.sighting;
        const bool is_weak = detection.score < settings_.start_threshold;
        Box box = found.is_cut() ? common_to(expected_, frame_) : expected_;
        if (!has_place_ || box.empty() || (track_.misses() > 0 && (is_weak || detection.is_echo())))
            return 0;

        Box seen = found.box;
        const float size = track_.motion().scale();
        complete(found.cut_x, size, seen.x1, seen.x2, box.x1, box.x2);
        complete(found.cut_y, size, seen.y1, seen.y2, box.y1, box.y2);
        // Of two who overlap, the taller is nearer, so heights tell them apart.
        const float likeness = ratio_of(box.height(), seen.height());
        const float overlap =
            iou(widened(box, reach_), widened(seen, reach_)) * likeness * (1 + likeness) / 2;
        const float least = detection.is_echo()                                  ? kEchoIou
                            : is_weak || detection.class_id != track_.class_id() ? kCloseIou
                                                                                 : 0;
        return overlap > std::max(least, settings_.iou_threshold) ? overlap : 0;
    }

    /// What the pair is worth, if above 0.
    float gain_from(const Detection& detection, const LookJudge& judge) const {
        float gain = overlap_with(detection);
        gain *= !track_.has_id() ? kUnprovenWeight : track_.misses() > 0 ? kMissedWeight : 1;
        if (uses_look_ && detection.look.is_known())
            gain = with_look(gain, detection, judge);
        return gain * std::max(detection.score, 0.01F) * (detection.is_echo() ? kEchoWeight : 1) *
               (detection.class_id == track_.class_id() ? 1 : kOtherClassWeight);
    }

private:
    float with_look(float gain, const Detection& detection, const LookJudge& judge) const {
        if (gain > 0) {
            const float verdict = judge.verdict(track_.look(), detection.look);
            return gain + verdict * (verdict > 0 ? kLookReward : kLookPenalty);
        }
        const Point from = centre_of(track_.motion().last().box);
        const Point to = centre_of(detection.sighting.box);
        const float distance = std::hypot(to.x - from.x, to.y - from.y);
        if (distance >= roam_ || detection.class_id != track_.class_id() || detection.is_echo())
            return 0;
        const float verdict = judge.verdict(track_.look(), detection.look);
        return verdict > kConvincingLook ? verdict * kLookReward * (1 - distance / roam_ / 3) : 0;
    }

    const Track& track_;
    const TrackSettings& settings_;
    const Box frame_;
    const Box expected_;
    const float reach_;
    const bool has_place_; ///< If not, only its look keeps the track waiting.
    const bool uses_look_;
    float roam_ = 0; ///< How far from its last place it may be known by its look.
};

/// Along one axis.
struct Leap {
    Leap(float low, float high, Cut cut, float next_low, float next_high, Cut next_cut) {
        cut = cut == Cut::Neither ? next_cut : cut;
        // An end that the frame cuts off stands still, and the size then says nothing.
        const float step = cut == Cut::Low    ? next_high - high
                           : cut == Cut::High ? next_low - low
                                              : (next_low + next_high - low - high) / 2;
        lengths = step / std::max(high - low, next_high - next_low);
        likeness = cut == Cut::Neither ? ratio_of(high - low, next_high - next_low) : 1;
    }

    float lengths;
    float likeness;
};

float gain_of_leap(const Sighting& from, const Sighting& to) {
    const Leap across(from.box.x1, from.box.x2, from.cut_x, to.box.x1, to.box.x2, to.cut_x);
    const Leap down(from.box.y1, from.box.y2, from.cut_y, to.box.y1, to.box.y2, to.cut_y);
    const float likeness = across.likeness * down.likeness;
    return likeness > kLeapLikeness
               ? likeness * (1 - std::hypot(across.lengths, down.lengths) / kLongestLeap)
               : 0;
}

/// A new object may be so fast that its boxes do not meet, and a known one may start, stop or turn
/// at once. That one must be surely seen, and not be on its way out.
void match_leaps(const std::vector<Track>& tracks, const Detections& detections, StreamTime time,
                 const TrackSettings& settings, std::vector<Match>& matches) {
    std::vector<bool> is_taken(detections.size());
    for (const Match& match : matches) {
        if (match.is_found())
            is_taken[match.detection] = true;
    }
    std::vector<std::vector<Option>> rows;
    std::vector<Match*> leapers;
    for (size_t row = 0; row < tracks.size(); ++row) {
        const Track& track = tracks[row];
        if (matches[row].is_found() || track.misses() > 0 || !track.motion().has_course_at(time))
            continue;
        const Sighting& from = track.motion().last();
        const bool is_young = track.motion().is_young();
        if (!is_young && (from.is_cut() || track.score() < settings.high_threshold))
            continue;
        const float length = std::max(from.box.width(), from.box.height());
        std::vector<Option>& options = rows.emplace_back();
        for (const int index : detections.near(widened(from.box, kLongestLeap * length))) {
            const Detection& found = detections[index];
            if (is_taken[index] || found.class_id != track.class_id() || found.is_echo() ||
                found.score < (is_young ? settings.start_threshold : settings.high_threshold))
                continue;
            if (const float gain = gain_of_leap(from, found.sighting); gain > 0)
                options.push_back({index, gain});
        }
        keep_best(options);
        leapers.push_back(&matches[row]);
    }
    if (rows.empty())
        return;
    const std::vector<int> chosen = assign(rows, detections.size());
    for (size_t row = 0; row < rows.size(); ++row)
        *leapers[row] = {chosen[row], Match::Reason::Nearness, true};
}

void mark_contests(const std::vector<Track>& tracks, const std::vector<std::vector<Option>>& rows,
                   size_t detections, std::vector<Match>& matches) {
    std::vector<int> suitors(detections);
    for (size_t row = 0; row < rows.size(); ++row) {
        for (const Option& option : rows[row])
            suitors[option.column] +=
                tracks[row].has_id() || matches[row].detection == option.column;
    }
    for (size_t row = 0; row < rows.size(); ++row) {
        for (const Option& option : rows[row])
            matches[row].is_contested |= suitors[option.column] > 1;
    }
}

} // namespace

std::vector<Match> match(const std::vector<Track>& tracks, const Detections& detections,
                         const LookJudge& judge, StreamTime time, const TrackSettings& settings) {
    std::vector<std::vector<Option>> rows(tracks.size());
    std::vector<Option> options;
    for (size_t row = 0; row < tracks.size(); ++row) {
        const Search search(tracks[row], detections, time, settings);
        options.clear();
        for (const int index : detections.near(search.area())) {
            if (const float gain = search.gain_from(detections[index], judge); gain > 0)
                options.push_back({index, gain});
        }
        keep_best(options);
        rows[row] = options;
    }

    const std::vector<int> chosen = assign(rows, detections.size());
    std::vector<Match> matches(tracks.size());
    for (size_t row = 0; row < tracks.size(); ++row) {
        matches[row].detection = chosen[row];
        if (matches[row].is_found() && detections.have_looks() &&
            Search(tracks[row], detections, time, settings).overlap_with(detections[chosen[row]]) ==
                0)
            matches[row].reason = Match::Reason::Look;
    }
    mark_contests(tracks, rows, detections.size(), matches);
    match_leaps(tracks, detections, time, settings, matches);
    return matches;
}

} // namespace npu
