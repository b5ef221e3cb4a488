#pragma once

#include "decode/cell.h"

namespace npu {

/// The box of a cell, in pixels of the model's input.
Box decode_box(const Head& head, const Grid& grid, const Cell& cell, const Size& input);

} // namespace npu
