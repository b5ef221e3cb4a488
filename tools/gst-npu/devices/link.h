#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "npu/geometry.h"

namespace npu::cli {

/// A part of a launch line: an element's name and settings, or caps.
using Link = std::vector<std::string>;

std::string setting(const char* name, const std::string& value);
std::string with_size(std::string_view caps, const Size& size);

/// For a shell.
std::string launch_command(const std::vector<Link>& line);

} // namespace npu::cli
