#pragma once

#include "model/backend.h"
#include "model/statements.h"

namespace npu {

/// What exporters and compilers have recorded in the model file about its input and its classes.
/// Decoders read the rest of the metadata themselves.
Statements stated_in_model(const Signature& signature);

} // namespace npu
