#pragma once

#include "devices/cameras.h"
#include "devices/displays.h"
#include "devices/link.h"

namespace npu::cli {

struct Machine {
    std::vector<Camera> cameras;
    std::vector<Display> displays;
    bool has_desktop = false;            ///< X11 or Wayland owns the displays.
    bool has_vpss = false;               ///< A Sophgo or HiSilicon camera path.
    bool has_fullscreen_overlay = false; ///< kmssink is AMD's build.
    bool has_vcu = false; ///< A Zynq's video encoder, and GStreamer's element for it.
};

struct Workload {
    std::string model;
    std::string decoder = "npuyolodecode";
    int requests = 0; ///< 0 leaves the default.
    std::string clip; ///< Stands in for a camera.
};

/// From the best camera, or else the clip, to a display, or else to JSON on standard output.
std::vector<Link> launch_line(const Machine& machine, const Workload& work);

/// Why that line converts a camera's frames for a DRM display, and what to do. Empty if it does
/// not.
std::string why_converted(const Machine& machine);

/// From the best camera to a file, through the hardware encoder. Empty without either.
std::vector<Link> recording_line(const Machine& machine, const Workload& work);

} // namespace npu::cli
