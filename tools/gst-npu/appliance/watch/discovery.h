#pragma once

#include <map>

#include "npu/events.h"

// The messages by which Home Assistant finds a camera, and learns its counts.

namespace npu::appliance {

/// Payloads by topic, to be retained by the broker.
using Retained = std::map<std::string, std::string>;

struct Discovery {
    /// Its entities, and the state of each zone.
    Retained messages_for(const std::vector<Zone>& zones) const;
    std::string snapshot_topic() const { return topic + "/snapshot"; }

    std::string prefix; ///< Under which Home Assistant listens.
    std::string topic;  ///< Under which the pipeline publishes.
    std::string pipeline;
};

} // namespace npu::appliance
