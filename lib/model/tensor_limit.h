#pragma once

#include "model/backend.h"

namespace npu {

/// Throws if a tensor, with its batch, is too large to allocate. `input_shape` settles open sizes.
void check_tensor_sizes(const std::string& path, const Signature& signature,
                        const Dims& input_shape);

} // namespace npu
