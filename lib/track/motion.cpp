#include "track/motion.h"

#include <algorithm>
#include <cmath>

#include "media/box_math.h"

namespace npu {

namespace {

constexpr float square(float value) {
    return value * value;
}

// Standard deviations in box sizes and seconds, so that they suit any resolution and frame rate.
constexpr float kPositionNoise = 0.1F;
constexpr float kFirstVelocity = 2;
constexpr float kVelocityDrift = 0.7F;
/// In standard deviations of a measured size.
constexpr float kExtentDrift = 1.6F;

/// An error of more standard deviations than this is a change of course, and not noise.
constexpr float kSurprise = 3;
/// About how long such an error takes to build up.
constexpr float kTurnSeconds = 0.2F;
/// Beyond this, a wider search finds more strangers than it finds the object.
constexpr float kMostDoubt = 0.6F;

void add(Point& point, float factor, const Point& step) {
    point.x += factor * step.x;
    point.y += factor * step.y;
}

/// An object that grows in from the frame's edge, or shrinks out, moves as its other end does. So
/// that end stays where it is expected, and the size is taken as it comes.
void take_cut_extent(Cut now, Cut before, float measured, float& centre, float& extent) {
    const Cut cut = now == Cut::Neither ? before : now;
    if (cut == Cut::Neither)
        return;
    centre += (cut == Cut::Low ? extent - measured : measured - extent) / 2;
    extent = measured;
}

} // namespace

Motion::Covariance Motion::Covariance::after(float seconds) const {
    const float drift = square(kVelocityDrift) * seconds;
    return {position + seconds * (2 * cross + seconds * (velocity + drift / 3)),
            cross + seconds * (velocity + drift / 2), velocity + drift};
}

Motion::Motion(const Sighting& first, StreamTime time, const Point& velocity)
    : time_(time), last_(first), centre_(centre_of(first.box)),
      velocity_(velocity), extent_{first.box.width(), first.box.height()},
      covariance_{square(kPositionNoise), 0, square(kFirstVelocity)} {
    measure_scale();
}

float Motion::seconds_until(StreamTime time) const {
    return std::max(0.0F, std::chrono::duration<float>(time - time_).count());
}

void Motion::measure_scale() {
    const float width =
        last_.cut_x == Cut::Neither ? extent_.x : std::max(extent_.x, extent_.y / 2);
    const float height =
        last_.cut_y == Cut::Neither ? extent_.y : std::max(extent_.y, extent_.x / 2);
    scale_ = std::max(1.0F, std::sqrt(width * height));
}

void Motion::correct_centre(const Point& error, float seconds, float noise) {
    // A filter calm enough to smooth a walker would lose a bouncing ball, so surprise loosens it.
    Covariance prior = covariance_.after(seconds);
    const float excess = (square(error.x) + square(error.y)) / square(scale_) -
                         square(kSurprise) * (prior.position + noise);
    if (excess > 0) {
        // In a young track, it is the speed that the object had all along.
        const float turn = is_young() && seconds > 0 ? seconds : std::max(seconds, kTurnSeconds);
        prior = {prior.position + excess, prior.cross + excess / turn,
                 prior.velocity + excess / square(turn)};
    }

    const float position_gain = prior.position / (prior.position + noise);
    const float velocity_gain = prior.cross / (prior.position + noise);
    add(centre_, position_gain, error);
    add(velocity_, velocity_gain, error);
    covariance_ = {position_gain * noise, velocity_gain * noise,
                   std::max(0.0F, prior.velocity - velocity_gain * prior.cross)};
}

void Motion::correct(const Sighting& measured, StreamTime time, float noise) {
    if (!has_course_at(time)) {
        *this = Motion(measured, time);
        return;
    }
    const float seconds = seconds_until(time);
    const Box& box = measured.box;
    time_ = std::max(time_, time);
    add(centre_, seconds, velocity_);
    take_cut_extent(measured.cut_x, last_.cut_x, box.width(), centre_.x, extent_.x);
    take_cut_extent(measured.cut_y, last_.cut_y, box.height(), centre_.y, extent_.y);

    Point error = centre_of(box);
    add(error, -1, centre_);
    correct_centre(error, seconds, noise * square(kPositionNoise));

    const float extent_prior = extent_variance_ + square(kExtentDrift) * seconds;
    const float extent_gain = extent_prior / (extent_prior + noise);
    add(extent_, extent_gain, {box.width() - extent_.x, box.height() - extent_.y});
    extent_variance_ = extent_gain * noise;

    last_ = measured;
    measurements_ = std::min(measurements_ + 1, kYoung);
    measure_scale();
}

void Motion::leap(const Sighting& measured, StreamTime time) {
    constexpr float kAnyStep = 3;
    *this = Motion(Sighting(last_), time_);
    covariance_.velocity = square(kAnyStep / std::max(seconds_until(time), 1e-3F));
    correct(measured, time, 1);
}

void Motion::push(const Point& shift, const Point& speed, StreamTime time) {
    add(centre_, 1, shift);
    add(centre_, -seconds_until(time), speed);
    add(velocity_, 1, speed);
}

void Motion::rescale(const Transform& transform) {
    for (Point* value : {&centre_, &velocity_, &extent_})
        *value = transform.of(*value);
    last_.box = transform(last_.box);
    measure_scale();
}

Transform Motion::shift_by(StreamTime time) const {
    const float seconds = seconds_until(time);
    return {1, 1, velocity_.x * seconds, velocity_.y * seconds};
}

Box Motion::box_at(StreamTime time) const {
    const Point at = has_course_at(time) ? shift_by(time).of(centre_) : centre_;
    Box box{at.x - extent_.x / 2, at.y - extent_.y / 2, at.x + extent_.x / 2, at.y + extent_.y / 2};
    // More of it comes in, up to a size that nobody knows yet.
    if (last_.cut_x == Cut::Low)
        box.x1 = std::max(std::min(box.x1, last_.box.x1), box.x1 - scale_);
    if (last_.cut_x == Cut::High)
        box.x2 = std::min(std::max(box.x2, last_.box.x2), box.x2 + scale_);
    if (last_.cut_y == Cut::Low)
        box.y1 = std::max(std::min(box.y1, last_.box.y1), box.y1 - scale_);
    if (last_.cut_y == Cut::High)
        box.y2 = std::min(std::max(box.y2, last_.box.y2), box.y2 + scale_);
    return box;
}

float Motion::doubt_at(StreamTime time) const {
    if (!has_course_at(time))
        return 0;
    return scale_ *
           std::min(kMostDoubt, std::sqrt(covariance_.after(seconds_until(time)).position));
}

} // namespace npu
