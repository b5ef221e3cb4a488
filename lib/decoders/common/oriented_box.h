#pragma once

#include "npu/geometry.h"

namespace npu {

/// A box turned about its centre.
struct OrientedBox {
    Box upright;
    float angle = 0; ///< Radians, clockwise on the screen.

    /// From the one that was the top left before the turn.
    Quad corners() const;
    Box bounds() const;
};

/// The normal distribution that has the mean and the covariance of a box's area.
class BoxGaussian {
public:
    BoxGaussian() = default;
    explicit BoxGaussian(const OrientedBox& box);

    /// ProbIoU, the measure of overlap that YOLO's oriented models are trained and scored with:
    /// 1 less the Hellinger distance.
    float overlap(const BoxGaussian& other) const;

private:
    Point mean_;
    double xx_ = 0;
    double yy_ = 0;
    double xy_ = 0;
    double root_of_determinant_ = 0;
};

} // namespace npu
