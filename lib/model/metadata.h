#pragma once

#include "model/backend.h"
#include "model/hints.h"

namespace npu {

/// What exporters and compilers have recorded in the model file itself.
Hints hints_in_model(const Signature& signature);

} // namespace npu
