#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "backends/nnie/abi.h"

namespace npu::nnie {

/// A tensor at the edge of a segment. A vector's length is its width.
struct Node {
    std::string name; ///< Cut to 31 bytes, so several may be the same.
    abi::BlobType type = abi::BlobType::S32;
    uint32_t channels = 0;
    uint32_t height = 0;
    uint32_t width = 0;
};

/// Layers that NNIE runs in one go.
struct Segment {
    std::vector<Node> inputs;
    std::vector<Node> outputs;
};

enum class Version { Nnie11, Nnie12 };

/// The tables of a compiled model.
struct WkFile {
    Version version = Version::Nnie12;
    std::vector<Segment> segments;
};

/// Checks every offset and size that the vendor's parser follows, since that crashes on some faults
/// and has one code for all others. Takes CNN segments only. `path` is for errors.
WkFile read_wk(std::string_view bytes, const std::string& path);

} // namespace npu::nnie
