#pragma once

#include "npu/tensor.h"

namespace npu::xmodel {

/// Along the last axis of a dense tensor.
void softmax(const TensorView& logits, float* probabilities);

} // namespace npu::xmodel
