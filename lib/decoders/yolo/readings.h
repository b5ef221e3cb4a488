#pragma once

#include "decoders/yolo/head.h"

namespace npu::yolo {

/// All that the shapes and the hints allow. Throws for heads with anchors that need more settings.
Readings list_readings(const HeadQuery& query);

/// Whether the outputs may be heads with anchors, whose formula no value tells.
bool may_need_anchor_family(const ModelFacts& model);

/// All that must be stated to get this reading and no other.
Settings settings_of(const Reading& reading, Source source);

/// Makes a head's grids as long as the lists of this run. Throws for any other change of shape.
void fit_to_shapes(const ModelFacts& model, const std::vector<TensorView>& tensors, Head& head);

} // namespace npu::yolo
