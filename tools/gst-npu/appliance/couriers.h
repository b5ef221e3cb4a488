#pragma once

#include "appliance/storage/state_file.h"
#include "appliance/storage/stored_forms.h"

namespace npu::appliance {

/// The MQTT publishers of one pipeline. Their queues and their counts of dropped messages outlast a
/// change of settings, and wait in a file for the next run.
class Couriers {
public:
    Couriers(std::string path, std::string log_prefix);
    Couriers(const Couriers&) = delete;
    Couriers& operator=(const Couriers&) = delete;
    ~Couriers();

    /// Ends those that are not wanted. Settings with one destination share a publisher.
    void change_to(const std::vector<MqttPublisher::Settings>& given);
    std::shared_ptr<MqttPublisher> publisher_for(const MqttPublisher::Settings& settings) const;

    void set_camera_online(bool is_online);
    uint64_t dropped() const;
    /// So that the next start counts what a kill has cost.
    void store_drops();
    void sync();

private:
    struct Running {
        MqttPublisher::Settings settings;
        std::shared_ptr<MqttPublisher> publisher;
    };

    void start(const MqttPublisher::Settings& settings);
    void store_backlogs();

    const std::string path_;
    const std::string log_prefix_;
    std::optional<StateFile> file_;
    std::string stored_drops_;
    std::map<std::string, Running> running_; ///< By destination.
    Backlogs idle_;                          ///< Of destinations with no publisher.
};

} // namespace npu::appliance
