#pragma once

#include <string>
#include <vector>

namespace npu::cli {

bool is_folder(const std::string& path);

/// The name of a file or folder, without its extension.
std::string stem_of(const std::string& path);

/// The paths of all that is in a folder and not hidden, sorted by name.
std::vector<std::string> files_in(const std::string& folder);

} // namespace npu::cli
