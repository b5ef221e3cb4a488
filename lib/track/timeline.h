#pragma once

#include <algorithm>
#include <limits>

#include "npu/results.h"
#include "npu/turn.h"

namespace npu {

/// Since a stream's first frame. It never runs backwards.
using StreamTime = std::chrono::nanoseconds;

/// What a tracker needs to know of a frame.
struct FrameStamp {
    Size size;
    std::optional<uint64_t> pts_ns{};
    /// Stands in for a timestamp that is missing or repeated.
    std::chrono::nanoseconds period = std::chrono::milliseconds(33);
    Turn upright{}; ///< Makes the frame the picture that a viewer sees.

    /// The middle of the edge that a viewer sees as the lower one, at most at `lowest`, which
    /// counts down the viewer's picture.
    Point foot_of(const Box& box, float lowest = std::numeric_limits<float>::max()) const {
        const Box seen = upright.of(box, size);
        return upright.inverse().of(Point{(seen.x1 + seen.x2) / 2, std::min(seen.y2, lowest)},
                                    upright.of(size));
    }
};

/// Makes a steady time of a stream's timestamps, which may be missing, jitter, jump or run in
/// reverse.
class Timeline {
public:
    /// Returns false if the frame does not follow from the last. It does after a mere pause, which
    /// cannot be told from a slow camera.
    bool advance(const FrameStamp& frame);
    /// For a seek or a new scene, which the timestamps need not show.
    void cut() { is_cut_ = true; }

    StreamTime now() const { return now_; }
    const FrameStamp& frame() const { return last_; }
    /// The time of an earlier frame of this stream.
    StreamTime time_of(const SourceFrame& earlier) const;

private:
    FrameStamp last_;
    StreamTime now_{};
    uint64_t frames_ = 0;
    bool is_cut_ = true;
};

} // namespace npu
