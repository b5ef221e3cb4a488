#pragma once

#include "core/layer.h"

namespace dpu_emulator {

/// Weights are [outputs, height, width, inputs].
Layer convolution(const Site& site);
Layer transposed_convolution(const Site& site);
/// Weights are [1, height, width, channels].
Layer depthwise_convolution(const Site& site);

} // namespace dpu_emulator
