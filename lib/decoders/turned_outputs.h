#pragma once

#include <functional>

#include "npu/outputs.h"
#include "npu/results.h"

namespace npu {

/// Lets `decode`, which knows nothing of turns, read the outputs for a picture that was turned on
/// its way into the model. The results are in pixels of the `picture` as it is stored.
Results decode_turned(const Outputs& outputs, const Size& picture,
                      const std::function<Results(const Outputs&)>& decode);

} // namespace npu
