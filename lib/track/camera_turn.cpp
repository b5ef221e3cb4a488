#include "track/camera_turn.h"

#include <algorithm>
#include <cmath>

#include "media/box_math.h"

namespace npu {

namespace {

constexpr size_t kLeastWitnesses = 3;
constexpr size_t kMostWitnesses = 32;
/// So many variances of the witnesses' median are put down to chance.
constexpr float kChance = 3;
/// A shift is taken for a change of the camera's speed that began this long before the last
/// detections.
constexpr float kTurnSeconds = 0.1F;

float median_of(std::vector<float>& values) {
    const auto middle = values.begin() + values.size() / 2;
    std::nth_element(values.begin(), middle, values.end());
    return values.size() % 2 ? *middle : (*middle + *std::max_element(values.begin(), middle)) / 2;
}

/// The median, less what chance explains.
float agreed(std::vector<float>& errors) {
    const float median = median_of(errors);
    const auto count = static_cast<float>(errors.size());
    float spread = 0;
    for (const float error : errors)
        spread += std::abs(error - median) / (count - 1);
    const float chance = kChance * spread * spread / count;
    return median * median > chance ? median - chance / median : 0;
}

bool is_witness(const Track& track) {
    return track.has_id() && track.misses() == 0 && track.motion().has_speed();
}

} // namespace

void follow_camera(std::vector<Track>& tracks, const std::vector<Match>& matches,
                   const Detections& detections, StreamTime time, float seconds) {
    std::vector<float> across;
    std::vector<float> down;
    across.reserve(kMostWitnesses);
    down.reserve(kMostWitnesses);
    for (size_t row = 0; row < tracks.size() && across.size() < kMostWitnesses; ++row) {
        const Match& match = matches[row];
        if (!match.is_found() || match.reason != Match::Reason::Overlap || !is_witness(tracks[row]))
            continue;
        const Detection& detection = detections[match.detection];
        if (detection.is_echo() || detection.sighting.is_cut())
            continue;
        const Point expected = centre_of(tracks[row].motion().box_at(time));
        const Point found = centre_of(detection.sighting.box);
        across.push_back(found.x - expected.x);
        down.push_back(found.y - expected.y);
    }
    if (across.size() < kLeastWitnesses)
        return;

    const Point shift{agreed(across), agreed(down)};
    const float duration = seconds + kTurnSeconds;
    const Point speed{shift.x / duration, shift.y / duration};
    for (Track& track : tracks)
        track.motion().push(shift, speed, time);
}

Point common_velocity(const std::vector<Track>& tracks) {
    Point sum;
    float count = 2; // As if two more stood still, so that one or two decide little.
    for (const Track& track : tracks) {
        if (!is_witness(track))
            continue;
        sum.x += track.motion().velocity().x;
        sum.y += track.motion().velocity().y;
        ++count;
    }
    return {sum.x / count, sum.y / count};
}

} // namespace npu
