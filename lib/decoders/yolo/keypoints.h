#pragma once

#include "npu/results.h"
#include "decoders/yolo/cell.h"
#include "model/outputs.h"

namespace npu {

/// In pixels of the picture, and clipped as boxes are. One that is not a number scores 0.
std::vector<Keypoint> decode_keypoints(const Outputs& outputs, const Grid& grid, const Cell& cell);

} // namespace npu
