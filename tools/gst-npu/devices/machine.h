#pragma once

#include "devices/launch_line.h"

namespace npu::cli {

/// Asks the kernel, the board's libraries and GStreamer.
Machine look_around();

/// One sentence for each element of the line that GStreamer lacks.
std::vector<std::string> missing_elements(const std::vector<Link>& line);

} // namespace npu::cli
