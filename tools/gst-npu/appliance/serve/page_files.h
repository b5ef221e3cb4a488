#pragma once

#include <string_view>
#include <vector>

namespace npu::appliance {

struct PageFile {
    const char* path;
    const char* type;
    std::string_view bytes;
};

/// The folder page/, as embed.py puts it into the program.
const std::vector<PageFile>& page_files();

} // namespace npu::appliance
