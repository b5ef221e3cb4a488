#pragma once

#include "decoders/yolo/head.h"

namespace npu {

/// Recognises a model that ends at its last convolutions, as it is cut for an accelerator.
std::optional<Head> recognize_raw_head(const HeadQuery& query);

} // namespace npu
