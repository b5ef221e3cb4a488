#pragma once

#include "boards/board.h"

namespace npu::board::sophgo {

std::unique_ptr<Scaler> make_scaler();

} // namespace npu::board::sophgo
