#include "appliance/storage/history.h"

#include "publish/json_line.h"

namespace npu::appliance {

namespace {

constexpr uint64_t kMicrosecondsInHour = 3'600'000'000;

std::string line_of(const Event& event, const std::string& pipeline) {
    Results results;
    results.events = {event};
    FrameRecord record;
    record.results = &results;
    record.events_only = true;
    record.unix_ms = event.id / 1000;
    record.pipeline = pipeline;
    return to_json(record);
}

} // namespace

void History::add(const Event& event, const std::string& pipeline) {
    events[event.id] = line_of(event, pipeline);
    if (events.size() > kEventsKept)
        events.erase(events.begin());

    using Kind = Event::Kind;
    if (event.kind != Kind::Enter && event.kind != Kind::Leave && event.kind != Kind::Cross)
        return;
    const int64_t hour = event.id / kMicrosecondsInHour;
    const bool is_in = event.kind == Kind::Cross ? event.inwards : event.kind == Kind::Enter;
    ++zones[event.zone][hour][is_in ? 0 : 1];
    for (auto zone = zones.begin(); zone != zones.end();) {
        Hours& hours = zone->second;
        hours.erase(hours.begin(), hours.upper_bound(hour - kHoursKept));
        zone = hours.empty() ? zones.erase(zone) : std::next(zone);
    }
}

void History::amend(const Event& event, const std::string& pipeline) {
    if (const auto kept = events.find(event.id); kept != events.end())
        kept->second = line_of(event, pipeline);
}

} // namespace npu::appliance
