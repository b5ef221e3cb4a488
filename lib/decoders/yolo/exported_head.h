#pragma once

#include "decoders/yolo/head.h"

namespace npu {

/// Recognises the tables of candidates that a family's own exporter writes.
std::optional<Head> recognize_exported_head(const HeadQuery& query);

} // namespace npu
