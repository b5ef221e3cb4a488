#pragma once

#include "appliance/watch/camera_view.h"

// What the page asks for. docs/http.md describes each.

namespace npu::appliance {

std::string pipelines_json(const CameraViews& cameras);
/// Newest first.
std::string events_json(const CameraViews& cameras);
std::string counts_json(const CameraViews& cameras);
/// With the hours in this machine's time zone.
std::string counts_csv(const CameraViews& cameras);

} // namespace npu::appliance
