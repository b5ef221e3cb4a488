#pragma once

#include "appliance/config/setup.h"

namespace npu::appliance {

/// All of a config file.
struct LoadedConfig {
    /// `path` is what messages call it.
    LoadedConfig(const Config& config, const std::string& path);

    std::string state_directory;
    Access access;
    std::vector<std::shared_ptr<const Setup>> setups;
};

} // namespace npu::appliance
