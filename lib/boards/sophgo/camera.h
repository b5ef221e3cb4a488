#pragma once

#include "boards/board.h"

namespace npu::board::sophgo {

/// Another program's channel if one runs or is named, and else the sensor.
std::unique_ptr<Camera> open_camera(Board& board, const CameraSettings& settings);

} // namespace npu::board::sophgo
