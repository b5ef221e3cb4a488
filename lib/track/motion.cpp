#include "track/motion.h"

#include <algorithm>
#include <cmath>

namespace npu {

namespace {

constexpr float square(float value) {
    return value * value;
}

// Variances in box sizes and seconds, so that they suit any resolution and frame rate.
constexpr float kPositionNoise = square(0.07F);
constexpr float kExtentNoise = square(0.1F);
constexpr float kFirstVelocity = square(1.5F);
constexpr float kVelocityDrift = square(0.8F); ///< Each second.
constexpr float kExtentDrift = square(0.12F);  ///< Each second.

/// An error of more standard deviations than this is a change of course, and not noise.
constexpr float kSurprise = 3;
/// About how long such an error takes to build up.
constexpr float kTurnSeconds = 0.2F;

Point centre_of(const Box& box) {
    return {(box.x1 + box.x2) / 2, (box.y1 + box.y2) / 2};
}

void add(Point& point, float factor, const Point& step) {
    point.x += factor * step.x;
    point.y += factor * step.y;
}

} // namespace

Motion::Covariance Motion::Covariance::after(float seconds) const {
    const float drift = kVelocityDrift * seconds;
    return {position + seconds * (2 * cross + seconds * (velocity + drift / 3)),
            cross + seconds * (velocity + drift / 2), velocity + drift};
}

Motion::Motion(const Box& box, StreamTime time)
    : time_(time),
      centre_(centre_of(box)), extent_{box.width(), box.height()}, covariance_{kPositionNoise, 0,
                                                                               kFirstVelocity},
      extent_variance_(kExtentNoise) {}

float Motion::seconds_until(StreamTime time) const {
    return std::max(0.0F, std::chrono::duration<float>(time - time_).count());
}

float Motion::scale() const {
    return std::max(1.0F, std::sqrt(extent_.x * extent_.y));
}

void Motion::correct(const Box& measured, StreamTime time) {
    if (!has_course_at(time)) {
        *this = Motion(measured, time);
        return;
    }
    const float seconds = seconds_until(time);
    time_ = std::max(time_, time);
    add(centre_, seconds, velocity_);
    Point error = centre_of(measured);
    add(error, -1, centre_);

    // A filter calm enough to smooth a walker would lose a bouncing ball, so surprise loosens it.
    Covariance prior = covariance_.after(seconds);
    const float excess = (square(error.x) + square(error.y)) / square(scale()) -
                         square(kSurprise) * (prior.position + kPositionNoise);
    if (excess > 0) {
        const float turn = std::max(seconds, kTurnSeconds);
        prior = {prior.position + excess, prior.cross + excess / turn,
                 prior.velocity + excess / square(turn)};
    }

    const float position_gain = prior.position / (prior.position + kPositionNoise);
    const float velocity_gain = prior.cross / (prior.position + kPositionNoise);
    add(centre_, position_gain, error);
    add(velocity_, velocity_gain, error);
    covariance_ = {position_gain * kPositionNoise, velocity_gain * kPositionNoise,
                   std::max(0.0F, prior.velocity - velocity_gain * prior.cross)};

    const float extent_prior = extent_variance_ + kExtentDrift * seconds;
    const float extent_gain = extent_prior / (extent_prior + kExtentNoise);
    add(extent_, extent_gain, {measured.width() - extent_.x, measured.height() - extent_.y});
    extent_variance_ = extent_gain * kExtentNoise;
}

void Motion::rescale(const Transform& transform) {
    for (Point* value : {&centre_, &velocity_, &extent_})
        *value = transform.of(*value);
}

Transform Motion::shift_by(StreamTime time) const {
    const float seconds = seconds_until(time);
    return {1, 1, velocity_.x * seconds, velocity_.y * seconds};
}

Box Motion::box_at(StreamTime time) const {
    const Point at = has_course_at(time) ? shift_by(time).of(centre_) : centre_;
    return {at.x - extent_.x / 2, at.y - extent_.y / 2, at.x + extent_.x / 2, at.y + extent_.y / 2};
}

float Motion::doubt_at(StreamTime time) const {
    if (!has_course_at(time))
        return 0;
    return scale() * std::sqrt(std::min(1.0F, covariance_.after(seconds_until(time)).position));
}

} // namespace npu
