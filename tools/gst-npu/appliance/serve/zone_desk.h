#pragma once

#include "appliance/watch/camera_view.h"
#include "serve/http_server.h"

// Reading and saving a pipeline's first zones file. docs/http.md describes the JSON.

namespace npu::appliance {

http::Response read_zones_of(const CameraView& camera);
/// The file and all the cameras that use it change, or nothing does.
http::Response save_zones_of(const CameraView& camera, const std::string& json,
                             const CameraViews& cameras);

} // namespace npu::appliance
