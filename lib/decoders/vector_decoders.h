#pragma once

#include "npu/results.h"
#include "model/outputs.h"

// Decoders for models whose output is one vector.

namespace npu {

struct ClassSettings {
    int top_k = 5;
    float score_threshold = 0;
};

/// Best first. A softmax is applied unless the model has its own.
std::vector<Classification> decode_classes(const Outputs& outputs, const ClassSettings& settings);

/// With `normalize`, the vector has a length of 1, unless it is all zeros.
std::vector<float> decode_embedding(const Outputs& outputs, bool normalize);

} // namespace npu
