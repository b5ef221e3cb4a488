#pragma once

#include "decoders/yolo/feature_maps.h"

// The raw heads of YOLOv2 to v5 and v7.

namespace npu {

bool uses_anchors(const HeadQuery& query, const Pyramid& pyramid);

std::optional<Head> anchor_head(const HeadQuery& query, const Pyramid& pyramid);

} // namespace npu
