#pragma once

#include "decoders/yolo/cell.h"
#include "npu/outputs.h"
#include "npu/results.h"

namespace npu::yolo {

/// In pixels of the picture, and clipped as boxes are. One that is not a number scores 0.
std::vector<Keypoint> decode_keypoints(const Head& head, const Outputs& outputs, const Grid& grid,
                                       const Cell& cell);

} // namespace npu::yolo
