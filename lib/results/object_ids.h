#pragma once

#include "npu/results.h"

namespace npu {

/// Gives each object that has no id one that no other in this process has.
void number_objects(std::vector<Object>& objects);

} // namespace npu
