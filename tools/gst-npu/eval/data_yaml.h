#pragma once

#include <string>
#include <vector>

namespace npu::cli {

/// Ultralytics' description of a data set.
struct DataYaml {
    static DataYaml read(const std::string& path);

    std::vector<std::string> val;   ///< Folders of pictures, and lists of them.
    std::vector<std::string> names; ///< Empty if the file has none.
};

} // namespace npu::cli
