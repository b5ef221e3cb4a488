#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "npu/geometry.h"

namespace npu::cli {

/// A connector of a DRM device.
struct Display {
    std::string device;
    std::string driver{};
    std::string connector{}; ///< Such as HDMI-A-1.
    uint32_t connector_id = 0;
    Size size{}; ///< Of its preferred mode.
    int refresh_hz = 0;
    std::string problem{}; ///< Why nothing can be shown on it.
};

std::vector<Display> find_displays();

} // namespace npu::cli
