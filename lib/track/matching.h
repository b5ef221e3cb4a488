#pragma once

#include "track/track.h"

namespace npu {

/// Pairs the tracks of a model with its detections in the frame of `time`. One for each track.
std::vector<Match> match(const std::vector<Track>& tracks, const Detections& detections,
                         const LookJudge& judge, StreamTime time, const TrackSettings& settings);

} // namespace npu
