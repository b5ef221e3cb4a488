#pragma once

#include "track/timeline.h"

namespace npu {

/// A Kalman filter for one box: its centre has a velocity, and its size drifts. The state stays at
/// the time of the last measurement, so one that comes late needs nothing undone.
class Motion {
public:
    /// After this long unseen, its speed says nothing of where an object is. It is then expected
    /// only where it was, and starts anew with the next measurement.
    static constexpr std::chrono::seconds kLongestCourse{10};

    Motion(const Box& box, StreamTime time);

    void correct(const Box& measured, StreamTime time);
    void rescale(const Transform& transform);

    /// How far its speed has taken it since the last measurement.
    Transform shift_by(StreamTime time) const;
    Box box_at(StreamTime time) const;
    /// The standard deviation of the position, in pixels, up to the size of the box.
    float doubt_at(StreamTime time) const;

private:
    /// Of position and velocity along either axis, in box sizes and seconds.
    struct Covariance {
        float position;
        float cross;
        float velocity;

        Covariance after(float seconds) const;
    };

    bool has_course_at(StreamTime time) const { return time - time_ <= kLongestCourse; }
    float seconds_until(StreamTime time) const;
    float scale() const;

    StreamTime time_;
    Point centre_;
    Point velocity_; ///< Pixels a second.
    Point extent_;
    Covariance covariance_;
    float extent_variance_;
};

} // namespace npu
