#pragma once

#include "boards/board.h"

namespace npu::board::hisilicon {

std::unique_ptr<Display> open_display();

/// Takes the video off the panel.
void stop_layer();

} // namespace npu::board::hisilicon
