#pragma once

#include "npu/decoder.h"

// For decoders of models whose output is one vector.

namespace npu {

/// The number of the model's one output [1,N], if it has exactly one such.
std::optional<size_t> only_vector_in(const ModelFacts& model);
Fit refusal_of_other_shapes(const ModelFacts& model);

/// Throws if one is not a number. `path` is the model's.
std::vector<float> values_of(const TensorView& tensor, const std::string& path);

void apply_softmax(std::vector<float>& values);

/// Whether a softmax has made them.
bool sums_to_one(const std::vector<float>& values, const TensorInfo& tensor);

} // namespace npu
