#pragma once

#include "boards/board.h"
#include "boards/sophgo/abi.h"

namespace npu::board::sophgo {

/// The sensor's part. Its registers are in the vendor's library.
struct SensorModel {
    std::string symbol; ///< Of its driver, such as stSnsGc2083_Obj.
    Size size;
    int rate = 0;
    uint32_t bayer_order = 0;
};

/// What a board's sensor_cfg.ini says of its first sensor.
struct SensorConfig {
    std::string path;
    std::string name;
    SensorModel model;
    int bus = 0;
    std::vector<int> addresses; ///< To offer to the driver, in this order.
    abi::Wiring wiring;
    bool mirror = false;
    bool flip = false;

    static SensorConfig read(const CameraSettings& settings);
};

} // namespace npu::board::sophgo
