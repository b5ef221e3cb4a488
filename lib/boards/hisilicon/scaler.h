#pragma once

#include "boards/board.h"

namespace npu::board::hisilicon {

std::unique_ptr<Scaler> make_scaler();

} // namespace npu::board::hisilicon
