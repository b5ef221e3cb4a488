#pragma once

#include "track/track_set.h"

namespace npu {

/// Follows the objects of one stream from frame to frame.
class Tracker {
public:
    /// Gives the objects their tracks, and supplies them where a model's results are missing or
    /// late. Those of a stage that is tracked already stay as they are.
    void track(Results& results, const FrameStamp& frame, const TrackSettings& settings);
    /// Of the objects that were last given to it.
    Leads leads() const;
    /// Ends every track, as after a seek or a change of scene.
    void cut() { timeline_.cut(); }

private:
    void begin(const FrameStamp& frame);

    Timeline timeline_;
    Size size_;
    /// By the order of the stages and not by name, which may change with a stage's model.
    std::vector<TrackSet> sets_;
};

} // namespace npu
