#pragma once

#include "decoders/yolo/head.h"

// The values that follow a candidate's classes: mask coefficients, keypoints or an angle.

namespace npu {

/// How many there must be, by the prototypes or the hints. 0 if neither tells.
int known_extras(const Hints& hints, const Prototypes& prototypes);

/// Settles what the channels that recognition left in each Grid::extras mean.
void resolve_extras(const HeadQuery& query, Head& head);

} // namespace npu
