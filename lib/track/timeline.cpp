#include "track/timeline.h"

#include <algorithm>
#include <utility>

namespace npu {

namespace {

using std::chrono::nanoseconds;

/// A shorter step back is jitter or reverse play, and a longer one is a stream that starts again.
constexpr std::chrono::milliseconds kLongestStepBack{500};
/// A longer step forward is a clock that was set, unless the frame rate explains it.
constexpr std::chrono::hours kLongestPause{1};
/// How late results are believed to be on the evidence of frame numbers alone.
constexpr std::chrono::seconds kLongestCountedDelay{10};

/// Zero if either is missing. It is limited, so that sums do not overflow.
nanoseconds distance(std::optional<uint64_t> a, std::optional<uint64_t> b) {
    if (!a || !b)
        return {};
    constexpr uint64_t kMost = nanoseconds(std::chrono::hours(24 * 365)).count();
    return nanoseconds(std::min(std::max(*a, *b) - std::min(*a, *b), kMost));
}

} // namespace

bool Timeline::advance(const FrameStamp& frame) {
    const nanoseconds step = distance(frame.pts_ns, last_.pts_ns);
    const bool jumps = frame.pts_ns < last_.pts_ns
                           ? step > kLongestStepBack
                           : step > kLongestPause && step / 2 > frame.period;
    const bool follows = !std::exchange(is_cut_, false) && !jumps;
    now_ += follows && step.count() > 0 ? step : frame.period;
    last_ = frame;
    ++frames_;
    return follows;
}

StreamTime Timeline::time_of(const SourceFrame& earlier) const {
    if (const nanoseconds age = distance(earlier.pts_ns, last_.pts_ns); age.count() > 0)
        return now_ - age;
    // The two counts agree unless frames were dropped on the way here.
    const int64_t frames_since = frames_ - 1 - earlier.number;
    const bool is_likely = frames_since > 0 && frames_since < kLongestCountedDelay / last_.period;
    return is_likely ? now_ - frames_since * last_.period : now_;
}

} // namespace npu
