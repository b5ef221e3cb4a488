#pragma once

#include <string>
#include <vector>

namespace npu::cli {

/// The paths of all that is in a folder and not hidden, sorted by name.
std::vector<std::string> files_in(const std::string& folder);

} // namespace npu::cli
