#pragma once

#include "decoders/yolo/feature_maps.h"

// The raw heads of YOLOv2 to v5 and v7.

namespace npu::yolo {

bool is_anchor_family(Family family);

/// Whether the heads have the shapes of a model with anchors, and of no other.
bool surely_has_anchors(const HeadQuery& query, const Pyramid& pyramid);
/// Whether they have room for the usual three.
bool may_have_anchors(const Pyramid& pyramid);

/// For a query with such a family.
Head anchor_head(const HeadQuery& query, const Pyramid& pyramid);

/// As the setting.
std::vector<float> anchors_of(const Head& head);

} // namespace npu::yolo
