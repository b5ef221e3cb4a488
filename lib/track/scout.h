#pragma once

#include "results/leads.h"
#include "track/tracker.h"

namespace npu {

/// Tells a second stage which objects need an embedding. It follows their boxes ahead of the
/// tracker, since an answer from the tracker itself would depend on how many frames are queued
/// between the two.
class Scout {
public:
    Leads find(const Results& results, const SourceFrame& frame, TrackSettings settings);

private:
    Tracker tracker_;
};

} // namespace npu
