#include "cli/folders.h"

#include <algorithm>
#include <filesystem>

#include "npu/error.h"

namespace npu::cli {

namespace fs = std::filesystem;

std::vector<std::string> files_in(const std::string& folder) {
    std::vector<std::string> files;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
        // macOS leaves a hidden "._NAME" beside each file.
        if (entry->path().filename().string()[0] != '.')
            files.push_back(entry->path());
    }
    if (error)
        throw Error(Error::Kind::NotFound, "Cannot read the folder ", folder, ": ", error.message(),
                    ".");
    std::sort(files.begin(), files.end());
    return files;
}

} // namespace npu::cli
