#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "npu/geometry.h"

namespace npu::cli {

struct CameraMode {
    std::string fourcc; ///< V4L2's name of the format, such as YUYV.
    Size size;
    double fps = 0; ///< The fastest, or 0 if the driver does not tell.
};

struct Camera {
    std::string device;
    std::string name{};
    std::string driver{};
    std::vector<CameraMode> modes{};
    std::string problem{}; ///< Why it cannot be used as it is.
};

/// ioctl() on an open device. False if that fails.
using Control = std::function<bool(unsigned long request, void* argument)>;

/// Nothing if the device is no camera, but a codec, an output or a camera's metadata.
std::optional<Camera> query_camera(const std::string& device, const Control& control);

std::vector<Camera> find_cameras();

} // namespace npu::cli
