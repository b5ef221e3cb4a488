#pragma once

#include "decoders/yolo/candidates.h"
#include "model/outputs.h"

// Shapes leave some readings of a head open. Values betray the wrong ones, which would otherwise
// give wrong boxes in silence. Each check throws an error that names the key to set.

namespace npu {

/// Reads the whole head, so it is meant for a model's first outputs only. False if they hold too
/// few numbers to tell, so that the next must be checked too.
bool check_first_outputs(const Outputs& outputs, const std::vector<Grid>& grids);

void check_candidate(const Description& model, const Candidate& candidate);

/// Whether a box proves that the model's coordinates are read in the right unit. After that, a tiny
/// box in the corner is only that, and must not be checked.
bool check_unit(const Description& model, const Box& box);

} // namespace npu
