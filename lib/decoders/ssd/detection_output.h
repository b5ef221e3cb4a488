#pragma once

#include "npu/decoder.h"

namespace npu {

/// For an SSD that ends in Caffe's DetectionOutput: [1,1,N,7], with the picture's index, the class,
/// the score, and corners from 0 to 1. Any other model gets no rank.
Fit fit_detection_output(const ModelFacts& model);

} // namespace npu
