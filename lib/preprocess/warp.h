#pragma once

#include <optional>
#include <vector>

#include "npu/image.h"

namespace npu {

/// Where the corners of a picture of `size` must lie for a face's five landmarks to come nearest to
/// their usual places in it, by turning, scaling and shifting. Nothing if the points coincide.
std::optional<Quad> frame_face(const std::array<Point, 5>& landmarks, const Size& size);

/// Clockwise from the top left. Nothing unless they enclose a convex area.
std::optional<Quad> order_corners(Quad corners);

/// Straightens a four-sided piece of a frame. It serves one thread at a time.
class Warper {
public:
    /// `corners` come from one of the two functions above. Outside `bounds`, the edge repeats. The
    /// result lasts until the next call.
    Image run(const Image& frame, const Rect& bounds, const Quad& corners, const Size& size);

private:
    std::vector<uint8_t> pixels_;
};

} // namespace npu
