#pragma once

#include <set>

#include "appliance/watch/discovery.h"
#include "appliance/watch/observer.h"

namespace npu::appliance {

/// Keeps Home Assistant's picture of one pipeline up to date, through its broker.
class HomeAssistant {
public:
    /// The topics are stored at `path`, so that a later run can withdraw those that it lacks.
    HomeAssistant(std::string path, std::string log_prefix);

    /// `broker` is the setup's first, or null.
    void adopt(const Setup& setup, std::shared_ptr<MqttPublisher> broker);
    /// To be called several times a second.
    void look_after(const Observer& observer);

private:
    void announce(const Retained& messages);
    std::string take_snapshot(const Observer& observer);

    const std::string path_;
    const std::string log_prefix_;
    std::optional<StateFile> file_;
    std::set<std::string> topics_;

    std::shared_ptr<MqttPublisher> broker_;
    std::optional<Discovery> discovery_;
    std::vector<std::string> clip_folders_;
    std::optional<std::vector<Zone>> told_zones_;

    Observer::Sighting pictured_;
    bool needs_first_picture_ = true;
    std::chrono::steady_clock::time_point next_picture_;
};

} // namespace npu::appliance
