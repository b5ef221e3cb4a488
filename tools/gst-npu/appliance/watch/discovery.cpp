#include "appliance/watch/discovery.h"

#include "base/handle.h"
#include "cli/json.h"

namespace npu::appliance {

namespace {

using cli::Json;

/// Ids, topics and templates have only these in place of names, which may be any text.
std::string key_for(const std::string& text) {
    const GlibString hash(g_compute_checksum_for_string(G_CHECKSUM_SHA256, text.c_str(), -1));
    return {hash.get(), 12};
}

Json counter(const std::string& name, const char* field, const char* state_class) {
    return {{"name", name},
            {"value_template", concat("{{ value_json['", field, "'] }}")},
            {"state_class", state_class},
            {"icon", "mdi:counter"}};
}

} // namespace

Retained Discovery::messages_for(const std::vector<Zone>& zones) const {
    const std::string device = "gstnpu_" + key_for(topic);
    const std::string status = topic + "/status";
    Retained messages;
    const auto announce = [&](const char* platform, const std::string& key, Json entity,
                              const char* needs = "camera_online") {
        entity["unique_id"] = concat(device, '_', key);
        entity["availability_topic"] = status;
        entity["availability_template"] =
            concat("{{ 'online' if value_json.", needs, " else 'offline' }}");
        entity["device"] = {{"identifiers", {device}},
                            {"name", pipeline},
                            {"manufacturer", "gst-npu"},
                            {"sw_version", NPU_VERSION}};
        messages[concat(prefix, '/', platform, '/', device, '/', key, "/config")] =
            cli::json_text(entity);
    };

    announce("binary_sensor", "camera",
             {{"name", "Camera"},
              {"device_class", "connectivity"},
              {"state_topic", status},
              {"value_template", "{{ 'ON' if value_json.camera_online else 'OFF' }}"}},
             "online");
    announce(
        "image", "snapshot",
        {{"name", "Snapshot"}, {"image_topic", snapshot_topic()}, {"content_type", "image/jpeg"}},
        "online");

    for (const Zone& zone : zones) {
        const std::string key = key_for(zone.name);
        const std::string state_topic = concat(topic, "/zones/", key);
        const auto add = [&](const char* platform, const char* part, Json entity) {
            entity["state_topic"] = state_topic;
            announce(platform, concat(key, '_', part), std::move(entity));
        };
        Json state = {{"name", zone.name}, {"in", zone.in}, {"out", zone.out}};
        add("sensor", "in", counter(zone.name + " in", "in", "total_increasing"));
        add("sensor", "out", counter(zone.name + " out", "out", "total_increasing"));
        if (zone.kind == Zone::Kind::Area) {
            state["inside"] = zone.inside;
            add("sensor", "inside", counter(zone.name + " inside", "inside", "measurement"));
            add("binary_sensor", "occupancy",
                {{"name", zone.name + " occupancy"},
                 {"device_class", "occupancy"},
                 {"value_template", "{{ 'ON' if value_json.inside else 'OFF' }}"}});
        }
        messages[state_topic] = cli::json_text(state);
    }
    return messages;
}

} // namespace npu::appliance
