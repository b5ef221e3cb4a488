#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "publish/broker.h"
#include "publish/outbox.h"

namespace npu {

/// Sends messages to a broker from a thread of its own, which reconnects for ever. It also keeps
/// TOPIC/status up to date.
class MqttPublisher {
public:
    struct Settings {
        Broker broker;
        std::string topic;      ///< As checked_topic() gives it.
        int queue_size = 0;     ///< The most messages that wait for the broker.
        std::string pipeline{}; ///< If set, the status has it, and says whether the camera is up.

        /// Such as "site/gate at hub:1883".
        std::string destination() const;
        bool operator==(const Settings& other) const;
    };

    /// What one publisher hands on to the next.
    struct Backlog {
        std::vector<Outbox::Message> messages{};
        uint64_t dropped = 0;
    };

    /// Without slashes at the end. Throws if nothing can be published under it.
    static std::string checked_topic(const std::string& topic);

    MqttPublisher(Settings settings, Backlog backlog);
    MqttPublisher(const MqttPublisher&) = delete;
    MqttPublisher& operator=(const MqttPublisher&) = delete;
    ~MqttPublisher();

    /// To TOPIC/`subtopic`. Never waits.
    void publish(std::string subtopic, std::string text, bool has_events);
    /// Has the broker keep this as the last message of any topic, also after its restart. Only the
    /// latest for a topic waits, and an empty one withdraws it. Never waits.
    void retain(const std::string& topic, std::string payload);
    void set_camera_online(bool is_online);
    /// Those that were dropped, and those that a kill would drop now.
    uint64_t undelivered() const;
    uint64_t dropped() const;

    /// For the end of a stream. Waits up to two seconds, and warns of what was not delivered.
    void drain();
    /// Gives the broker up to a second to take the rest, and returns what it did not.
    Backlog finish();
    /// What has gone wrong since the last call. A fault that lasts is told once.
    std::vector<std::string> take_warnings();

private:
    class Courier;

    std::shared_ptr<Courier> courier_;
    std::thread thread_;
};

} // namespace npu
