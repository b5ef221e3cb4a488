#include "appliance/serve/reports.h"

#include "base/text.h"
#include "cli/json.h"

namespace npu::appliance {

namespace {

using cli::Json;

constexpr int kSecondsInHour = 3600;

Json json_of(const std::string& name, const Figures::Stage& stage) {
    return {{"name", name},
            {"inferred", stage.runs},
            {"rested", stage.rests},
            {"preprocess_ns", stage.preprocess.count()},
            {"infer_ns", stage.infer.count()},
            {"decode_ns", stage.decode.count()}};
}

Json json_of(const Zone& zone) {
    Json json = {{"name", zone.name}, {"in", zone.in}, {"out", zone.out}};
    if (zone.kind == Zone::Kind::Area)
        json["inside"] = zone.inside;
    return json;
}

/// A spreadsheet would run a cell that begins like a formula, even in quotation marks.
std::string cell_of(const std::string& text) {
    std::string cell = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
    for (const char letter : text)
        cell.append(letter == '"' ? 2 : 1, letter);
    return cell + '"';
}

std::string local_time_of(int64_t hour) {
    const Handle<GDateTime, g_date_time_unref> time(
        g_date_time_new_from_unix_local(hour * kSecondsInHour));
    return GlibString(g_date_time_format(time.get(), "%F %H:%M,%z")).get();
}

} // namespace

std::string pipelines_json(const CameraViews& cameras) {
    Json all = Json::array();
    for (const auto& camera : cameras) {
        const CameraView::Facts facts = camera->facts();
        Json json = {{"name", camera->name()},
                     {"state", facts.state},
                     {"status", facts.status},
                     {"camera_online", facts.is_camera_online},
                     {"frames", facts.figures.frames},
                     {"reconnects", facts.figures.reconnects},
                     {"has_zones_file", !facts.counters.empty()},
                     {"stages", Json::array()},
                     {"zones", Json::array()}};
        for (const auto& [name, stage] : facts.figures.stages)
            json["stages"].push_back(json_of(name, stage));
        for (const Zone& zone : camera->counted_zones())
            json["zones"].push_back(json_of(zone));
        all.push_back(std::move(json));
    }
    return cli::json_text({{"unix_ms", g_get_real_time() / 1000}, {"pipelines", std::move(all)}});
}

std::string events_json(const CameraViews& cameras) {
    std::map<uint64_t, std::string> events;
    for (const auto& camera : cameras)
        camera->change([&](auto&, const History& history) {
            events.insert(history.events.begin(), history.events.end());
        });
    std::vector<std::string_view> lines;
    for (auto event = events.rbegin();
         event != events.rend() && lines.size() < History::kEventsKept; ++event)
        lines.emplace_back(event->second);
    return concat('[', join(lines, ",\n"), ']');
}

std::string counts_json(const CameraViews& cameras) {
    Json all = Json::array();
    for (const auto& camera : cameras) {
        for (const auto& [zone, hours] : camera->history().zones) {
            Json rows = Json::array();
            for (const auto& [hour, passes] : hours)
                rows.push_back({hour * kSecondsInHour * 1000, passes[0], passes[1]});
            all.push_back(
                {{"pipeline", camera->name()}, {"zone", zone}, {"hours", std::move(rows)}});
        }
    }
    return cli::json_text(all);
}

std::string counts_csv(const CameraViews& cameras) {
    std::map<int64_t, std::string> rows;
    for (const auto& camera : cameras) {
        for (const auto& [zone, hours] : camera->history().zones) {
            for (const auto& [hour, passes] : hours)
                rows[hour] += concat(local_time_of(hour), ',', cell_of(camera->name()), ',',
                                     cell_of(zone), ',', passes[0], ',', passes[1], "\r\n");
        }
    }
    // Without the mark, Excel does not take it for UTF-8.
    std::string text = "\xEF\xBB\xBFhour,utc_offset,pipeline,zone,in,out\r\n";
    for (const auto& [hour, lines] : rows)
        text += lines;
    return text;
}

} // namespace npu::appliance
