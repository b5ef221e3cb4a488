#pragma once

#include "track/sighting.h"
#include "track/timeline.h"

namespace npu {

/// A Kalman filter for one box: its centre has a velocity, and its size drifts. The state stays at
/// the time of the last measurement, so one that comes late needs nothing undone.
class Motion {
public:
    /// After this long unseen, its speed says nothing of where an object is. It is then expected
    /// only where it was, and starts anew with the next measurement.
    static constexpr std::chrono::seconds kLongestCourse{10};

    Motion(const Sighting& first, StreamTime time, const Point& velocity = {});

    /// `noise` is 1 for a box as good as the object's usual ones, and more for a worse.
    void correct(const Sighting& measured, StreamTime time, float noise);
    /// Takes the speed from the step to `measured` alone, for an object faster than expected.
    void leap(const Sighting& measured, StreamTime time);
    /// Follows a turn of the camera, which at `time` has moved the picture by `shift`.
    void push(const Point& shift, const Point& speed, StreamTime time);
    void rescale(const Transform& transform);

    /// How far its speed has taken it since the last measurement.
    Transform shift_by(StreamTime time) const;
    Box box_at(StreamTime time) const;
    /// The standard deviation of the position, in pixels, up to most of the box's size.
    float doubt_at(StreamTime time) const;
    /// The object's size in pixels, as far as it can be told of one that is partly outside.
    float scale() const { return scale_; }
    float seconds_until(StreamTime time) const;
    bool has_course_at(StreamTime time) const { return time - time_ <= kLongestCourse; }
    bool has_speed() const { return measurements_ > 1; }
    /// Its speed is still in doubt.
    bool is_young() const { return measurements_ < kYoung; }
    const Sighting& last() const { return last_; }
    const Point& velocity() const { return velocity_; }

private:
    static constexpr int kYoung = 3;

    /// Of position and velocity along either axis, in box sizes and seconds.
    struct Covariance {
        float position;
        float cross;
        float velocity;

        Covariance after(float seconds) const;
    };

    void correct_centre(const Point& error, float seconds, float noise);
    void measure_scale();

    StreamTime time_;
    Sighting last_;
    int measurements_ = 1; ///< Counted only while it is young.
    Point centre_;
    Point velocity_; ///< Pixels a second.
    Point extent_;
    float scale_ = 1;
    Covariance covariance_;
    float extent_variance_ = 1; ///< In variances of a measurement.
};

} // namespace npu
