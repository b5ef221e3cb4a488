#pragma once

#include "preprocess/byte_shortcut.h"

namespace npu::neon {

/// Null for rows shorter than a vector.
ByteWriter writer_for(const ByteEncoding& encoding, const Surface& surface, int width);

} // namespace npu::neon
