#pragma once

#include "decoders/yolo/contest.h"

// The errors of YOLO's decoder. Each offers only readings that the evidence allows.

namespace npu::yolo {

/// Why no reading is left. `tensors` are those of a run, or null.
std::string explain_misfit(const ModelFacts& model, const Contest& contest,
                           const std::vector<TensorView>* tensors);

/// Empty unless the values contradict the stated family on how pixels are to be scaled.
std::string clash_with_family(const Contest& contest, const ModelFacts& model);

/// Asks the user to choose.
std::string offer(const std::vector<const Reading*>& readings, const ModelFacts& model);

/// Whether settings other than the stated ones could make it a YOLO.
bool may_fit_otherwise(const ModelFacts& model, const std::vector<TensorView>* tensors);

} // namespace npu::yolo
