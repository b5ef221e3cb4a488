#pragma once

#include "decoders/common/pixel_map.h"

namespace npu {

/// Writes the number of each cell's largest channel, row after row; of equals, the first. It
/// compares values as they are stored. The map has at most 256 channels.
void argmax(const PixelMap& scores, uint8_t* ids);

} // namespace npu
