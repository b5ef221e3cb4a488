#include "appliance/storage/stored_forms.h"

#include <nlohmann/json.hpp>

namespace nlohmann {

template <>
struct adl_serializer<std::chrono::nanoseconds> {
    static void to_json(json& to, std::chrono::nanoseconds time) { to = time.count(); }
    static void from_json(const json& from, std::chrono::nanoseconds& time) {
        time = std::chrono::nanoseconds(from.get<int64_t>());
    }
};

} // namespace nlohmann

// These names are the keys of version 1 of the stored format.
// NOLINTBEGIN: the library's macros.
namespace npu {

NLOHMANN_JSON_SERIALIZE_ENUM(Zone::Kind, {{Zone::Kind::Area, "area"},
                                          {Zone::Kind::Line, "line"},
                                          {Zone::Kind::Ignored, "ignore"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Event::Kind, {{Event::Kind::Enter, "enter"},
                                           {Event::Kind::Leave, "leave"},
                                           {Event::Kind::Cross, "cross"},
                                           {Event::Kind::Loiter, "loiter"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Point, x, y)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Size, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Zone, name, kind, points, inside, in, out)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Event, id, kind, zone, track_id, class_id, label, inwards, dwell)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EventLog::Scene, size, zones)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally::Snapshot, scene, retired, unsettled, leaves)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outbox::Message, subtopic, has_events, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MqttPublisher::Backlog, messages, dropped)

namespace appliance {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(History, zones, events)
}

} // namespace npu
// NOLINTEND

namespace npu::appliance {

namespace {

using Json = nlohmann::json;

std::string line_of(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <typename Value>
Value value_of(const std::string& text) {
    return text.empty() ? Value() : Json::parse(text).get<Value>();
}

} // namespace

std::string to_text(const Tally::Snapshot& counts) {
    return line_of(counts);
}

std::string to_text(const Backlogs& backlogs) {
    return line_of(backlogs);
}

Tally::Snapshot counts_from(const std::string& text) {
    return value_of<Tally::Snapshot>(text);
}

std::string to_text(const History& history) {
    return line_of(history);
}

History history_from(const std::string& text) {
    return value_of<History>(text);
}

std::string to_text(const std::set<std::string>& topics) {
    return line_of(topics);
}

std::set<std::string> topics_from(const std::string& text) {
    return value_of<std::set<std::string>>(text);
}

Backlogs backlogs_from(const std::string& text) {
    return value_of<Backlogs>(text);
}

} // namespace npu::appliance
