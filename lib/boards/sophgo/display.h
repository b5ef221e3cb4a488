#pragma once

#include "boards/board.h"

namespace npu::board::sophgo {

std::unique_ptr<Display> open_display();

} // namespace npu::board::sophgo
