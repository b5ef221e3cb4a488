#pragma once

#include "appliance/watch/camera_view.h"

namespace npu::appliance {

/// In Prometheus's text format. docs/fleet.md lists them.
std::string metrics_of(const CameraViews& cameras);

} // namespace npu::appliance
