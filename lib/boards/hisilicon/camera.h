#pragma once

#include "boards/board.h"

namespace npu::board::hisilicon {

std::unique_ptr<Camera> open_camera(Board& board, const CameraSettings& settings);

} // namespace npu::board::hisilicon
