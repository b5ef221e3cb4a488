#pragma once

#include <optional>
#include <string_view>

#include "devices/displays.h"
#include "devices/link.h"

// How kmssink can show video on a display.

namespace npu::cli {

/// The DisplayPort of a Zynq UltraScale+, as on a Kria.
bool is_zynq(const Display& display);

/// A kmssink that shows such frames as they are, if a plane can. `format` is DRM's name. Only AMD's
/// build of kmssink has the property fullscreen-overlay.
std::optional<Link> direct_kms_sink(const Display& display, std::string_view format,
                                    const Size& size, bool has_fullscreen_overlay);

/// Scales and converts any video on the CPU, and shows it in the preferred mode.
std::vector<Link> converting_kms_sink(const Display& display);

} // namespace npu::cli
