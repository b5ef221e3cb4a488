#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "npu/geometry.h"

namespace npu::cli {

/// A layer of the picture that a display controller reads from memory.
struct Plane {
    uint32_t id = 0;
    bool is_primary = false;
    std::vector<std::string> formats{}; ///< DRM's names, such as YUYV.
    bool is_below_primary = false;
};

/// A connector of a DRM device, or the video output of a Sophgo or HiSilicon board.
struct Display {
    std::string device;
    std::string driver{};
    std::string connector{}; ///< Such as HDMI-A-1.
    uint32_t connector_id = 0;
    Size size{}; ///< Of its preferred mode.
    int refresh_hz = 0;
    std::string problem{}; ///< Why nothing can be shown on it.
    std::vector<Size> modes{};
    Size current{}; ///< Zero while it is off.
    std::vector<Plane> planes{};
};

/// The `device` of a board's own video output.
inline constexpr char kBoardDisplay[] = "npuvosink";

/// It is a problem if another program holds one, unless that is this user's desktop.
std::vector<Display> find_displays(bool has_desktop);

} // namespace npu::cli
