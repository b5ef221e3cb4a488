#pragma once

#include "base/file.h"
#include "support/checks.h"

namespace npu::test {

/// A temporary file that goes with this object.
class ScratchFile {
public:
    explicit ScratchFile(std::string_view content = "") : path_(folder_.write("file", content)) {}

    const std::string& path() const { return path_; }
    std::string content() const { return std::string(MappedFile(path_, "file").bytes()); }

private:
    TemporaryFolder folder_;
    std::string path_;
};

} // namespace npu::test
