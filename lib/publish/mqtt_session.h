#pragma once

#include <memory>
#include <vector>

#include "publish/broker.h"

namespace npu {

/// One connection to a broker, for one thread. Once a call has thrown, it is of no more use.
/// It is a loadable module, so that only a pipeline with a broker pays for OpenSSL's memory.
class MqttSession {
public:
    struct Message {
        std::string topic;
        std::string_view text;
        bool is_retained = false;
    };

    /// Throws if this build cannot speak MQTT.
    static void expect_support();
    /// Returns once the broker has accepted the login, which may take minutes to fail. The broker
    /// publishes `will` if the session ends without disconnect().
    static std::unique_ptr<MqttSession> connect(const Broker& broker, const std::string& client_id,
                                                const Message& will);
    virtual ~MqttSession() = default;

    /// With QoS 1. Returns the message's id.
    virtual int publish(const Message& message) = 0;
    /// Waits for the broker, for `wake_descriptor` to be readable, or for a second. Returns the ids
    /// of the messages that the broker has acknowledged.
    virtual std::vector<int> exchange(int wake_descriptor) = 0;
    virtual void disconnect() = 0;
};

} // namespace npu

/// The one symbol that the module exports. The caller owns the result.
extern "C" __attribute__((visibility("default"))) npu::MqttSession*
npu_connect_mqtt(const npu::Broker& broker, const std::string& client_id,
                 const npu::MqttSession::Message& will);
