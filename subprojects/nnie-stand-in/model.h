#pragma once

#include "interface.h"
#include "twin.h"

namespace stand_in {

uint32_t task_buffer_size(const Segment& segment, uint32_t batch);

/// The twin of a loaded model's segment. Null if it has none.
Twin* twin_of(const Model& model, uint32_t segment);

} // namespace stand_in
