#pragma once

#include "npu/results.h"

namespace npu {

/// Throws if a user's decoder has given what would break the tracker, the overlay or the JSON.
void check_foreign_results(const Results& results, int class_count);

} // namespace npu
