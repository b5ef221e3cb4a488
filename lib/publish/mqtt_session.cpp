#include "publish/mqtt_session.h"

#include "base/shared_library.h"

namespace npu {

namespace {

auto* find_connector() {
    const SharedLibrary module(module_path("publish/libmosquitto-session.so"),
                               "broker is set, which needs MQTT. Install libmosquitto, and build "
                               "gst-npu with -Dmqtt=enabled.");
    return module.function<decltype(npu_connect_mqtt)>("npu_connect_mqtt");
}

} // namespace

void MqttSession::expect_support() {
    find_connector();
}

std::unique_ptr<MqttSession>
MqttSession::connect(const Broker& broker, const std::string& client_id, const Message& will) {
    return std::unique_ptr<MqttSession>(find_connector()(broker, client_id, will));
}

} // namespace npu
