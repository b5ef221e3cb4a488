#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace npu::cli {

/// The files that are named `stem` and a number, such as /dev/video0, by that number.
std::vector<std::string> numbered_nodes(const std::string& stem);

/// The letters of a format's code in V4L2 or DRM.
std::string fourcc_of(uint32_t code);

class OpenNode {
public:
    /// Throws, with advice, if it cannot be opened.
    explicit OpenNode(const std::string& path);
    OpenNode(const OpenNode&) = delete;
    OpenNode& operator=(const OpenNode&) = delete;
    ~OpenNode();

    int descriptor() const { return descriptor_; }

private:
    int descriptor_;
};

} // namespace npu::cli
