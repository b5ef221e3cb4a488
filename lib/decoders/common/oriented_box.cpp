#include "decoders/common/oriented_box.h"

#include <algorithm>
#include <cmath>

#include "media/box_math.h"

namespace npu {

Quad OrientedBox::corners() const {
    const Point centre = centre_of(upright);
    const float cos = std::cos(angle);
    const float sin = std::sin(angle);
    const auto turned = [&](float x, float y) {
        return Point{centre.x + x * cos - y * sin, centre.y + x * sin + y * cos};
    };
    const float x = upright.width() / 2;
    const float y = upright.height() / 2;
    return {turned(-x, -y), turned(x, -y), turned(x, y), turned(-x, y)};
}

Box OrientedBox::bounds() const {
    if (angle == 0)
        return upright;
    const auto [a, b, c, d] = corners();
    return {std::min({a.x, b.x, c.x, d.x}), std::min({a.y, b.y, c.y, d.y}),
            std::max({a.x, b.x, c.x, d.x}), std::max({a.y, b.y, c.y, d.y})};
}

BoxGaussian::BoxGaussian(const OrientedBox& box) : mean_(centre_of(box.upright)) {
    // An even spread over a length has a twelfth of its square as its variance.
    const double along = std::pow(box.upright.width(), 2) / 12;
    const double across = std::pow(box.upright.height(), 2) / 12;
    const double cos = std::cos(double{box.angle});
    const double sin = std::sin(double{box.angle});
    xx_ = along * cos * cos + across * sin * sin;
    yy_ = along * sin * sin + across * cos * cos;
    xy_ = (along - across) * cos * sin;
    root_of_determinant_ = std::sqrt(along * across);
}

float BoxGaussian::overlap(const BoxGaussian& other) const {
    const double xx = xx_ + other.xx_;
    const double yy = yy_ + other.yy_;
    const double xy = xy_ + other.xy_;
    const double determinant = xx * yy - xy * xy;
    const double x = mean_.x - other.mean_.x;
    const double y = mean_.y - other.mean_.y;

    const double by_shape =
        2 * std::sqrt(root_of_determinant_ * other.root_of_determinant_ / determinant);
    const double by_place =
        std::exp((2 * xy * x * y - yy * x * x - xx * y * y) / (4 * determinant));
    return 1 - std::sqrt(std::max(1 - by_shape * by_place, 0.0));
}

} // namespace npu
