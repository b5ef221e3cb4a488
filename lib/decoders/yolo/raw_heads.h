#pragma once

#include "decoders/yolo/feature_maps.h"

namespace npu::yolo {

/// Each way in which the heads of a model without anchors could hold boxes, scores and extras.
/// Such a model ends at its last convolutions, as it is cut for an accelerator.
Readings anchor_free_readings(const HeadQuery& query, const Pyramid& pyramid);

} // namespace npu::yolo
