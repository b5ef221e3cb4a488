#pragma once

#include <chrono>

#include "backends/nnie/media_memory.h"
#include "backends/nnie/network.h"

namespace npu::nnie {

/// A model that the SDK has accepted. Its requests share it, and do not change it.
class LoadedModel {
public:
    /// `bytes` are the file that `file` was read from.
    LoadedModel(std::string path, std::string_view bytes, const WkFile& file);

    const std::string& path() const { return path_; }
    const Network& network() const { return network_; }
    const abi::Model& tables() const { return *tables_; }
    Version version() const { return version_; }
    /// The SDK takes only its own chip's version, and 1.1 is that of the chips with two cores.
    int core_count() const { return version_ == Version::Nnie11 ? 2 : 1; }
    std::chrono::milliseconds timeout() const { return timeout_; }

private:
    struct Unload {
        void operator()(abi::Model* model) const;
    };

    std::string path_;
    Version version_;
    Network network_;
    std::chrono::milliseconds timeout_;
    MediaMemory file_;
    std::unique_ptr<abi::Model, Unload> tables_;
};

} // namespace npu::nnie
