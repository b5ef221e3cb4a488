#pragma once

#include "appliance/common/topology.h"
#include "appliance/config/setup.h"

// What a config may have, but seldom means.

namespace npu::appliance {

/// Logs each setting of `pipeline` by which results or recordings would go nowhere.
void warn_of_losses(const Setup& setup, GstElement* pipeline, const std::vector<Station>& stations);

/// For a config that holds a password.
void warn_if_readable_by_all(const std::string& path);

} // namespace npu::appliance
