#pragma once

#include "track/track.h"

namespace npu {

/// Moves all tracks, the missed ones too, where several objects agree that the whole picture has
/// shifted, as it does when the camera turns or shakes. `seconds` have passed since the last
/// detections.
void follow_camera(std::vector<Track>& tracks, const std::vector<Match>& matches,
                   const Detections& detections, StreamTime time, float seconds);

/// The best guess of a newcomer's velocity: that which those in sight have in common.
Point common_velocity(const std::vector<Track>& tracks);

} // namespace npu
