#include "publish/json_line.h"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "base/parse.h"

namespace npu {

namespace {

// With float as its number, a value prints with no more digits than it has.
using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, int64_t,
                                  uint64_t, float>;

constexpr Choice<Zone::Kind> kZoneTypes[] = {
    {"area", Zone::Kind::Area}, {"line", Zone::Kind::Line}, {"ignore", Zone::Kind::Ignored}};

constexpr Choice<Event::Kind> kEventTypes[] = {
    {"enter", Event::Kind::Enter},     {"leave", Event::Kind::Leave},
    {"cross", Event::Kind::Cross},     {"loiter", Event::Kind::Loiter},
    {"covered", Event::Kind::Covered}, {"blinded", Event::Kind::Blinded},
    {"frozen", Event::Kind::Frozen},   {"restored", Event::Kind::Restored}};

float rounded(double value, double steps_per_unit) {
    return static_cast<float>(std::round(value * steps_per_unit) / steps_per_unit);
}

Json or_null(const std::optional<uint64_t>& value) {
    return value ? Json(*value) : Json();
}

Json corners_of(const Box& box, double steps_per_pixel) {
    Json json;
    for (const float coordinate : {box.x1, box.y1, box.x2, box.y2})
        json.push_back(rounded(coordinate, steps_per_pixel));
    return json;
}

Json mask_of(const Segmentation& segmentation) {
    const ClassMap& map = *segmentation.map;
    Json json = {{"width", map.size.width},
                 {"height", map.size.height},
                 {"box", corners_of(segmentation.box, 100)}};
    Json& runs = json["runs"] = Json::array();
    const int count = map.ids.size();
    for (int start = 0, end = 0; start < count; start = end) {
        end = end_of_run(map.ids.data(), start, count);
        runs.push_back(map.ids[start]);
        runs.push_back(end - start);
    }
    return json;
}

/// Writes one frame. A key whose list would be empty is left out.
class Writer {
public:
    explicit Writer(const FrameRecord& record)
        : record_(record),
          has_several_stages_(record.results && record.results->stages.size() > 1) {}

    Json frame() const {
        Json json = {{"version", 1},
                     {"frame", record_.frame},
                     {"pts_ns", or_null(record_.pts_ns)},
                     {"width", record_.size.width},
                     {"height", record_.size.height}};
        if (!record_.pipeline.empty())
            json["pipeline"] = record_.pipeline;
        if (record_.unix_ms)
            json["unix_ms"] = *record_.unix_ms;
        const Results* results = record_.results;
        if (!record_.events_only) {
            json["objects"] = Json::array();
            if (results)
                add_findings(json, *results);
            if (!results || !results->inferred())
                json["inferred"] = false;
        }
        if (results) {
            add(json, "zones", results->zones);
            add(json, "events", results->events);
        }
        return json;
    }

private:
    template <typename List>
    void add(Json& json, const char* key, const List& items) const {
        if (items.empty())
            return;
        Json& list = json[key];
        for (const auto& item : items)
            list.push_back(json_of(item));
    }

    void add_findings(Json& json, const Results& results) const {
        add(json, "objects", results.objects);
        add(json, "classes", results.classes);
        if (!results.embeddings.empty())
            json["embedding"] = results.embeddings.back().values;
        if (has_several_stages_)
            add(json, "embeddings", results.embeddings);
        add(json, "attributes", results.attributes);
        add(json, "segmentations", results.segmentations);
        add(json, "histograms", results.histograms);

        const auto has_news = [](const StageReport& stage) {
            return stage.late_from || stage.dropped > 0;
        };
        if (has_several_stages_ ||
            std::any_of(results.stages.begin(), results.stages.end(), has_news))
            add(json, "stages", results.stages);
    }

    void sign(Json& json, const std::string& stage) const {
        if (has_several_stages_ && !stage.empty())
            json["stage"] = stage;
    }

    Json json_of(const Classification& result) const {
        Json json = {{"class_id", result.class_id},
                     {"label", result.label},
                     {"score", rounded(result.score, 10'000)}};
        sign(json, result.stage);
        return json;
    }

    Json json_of(const Embedding& embedding) const {
        Json json = Json::object();
        sign(json, embedding.stage);
        json["values"] = embedding.values;
        return json;
    }

    Json json_of(const Attribute& attribute) const {
        Json json = {{"name", attribute.name}};
        std::visit([&](const auto& value) { json["value"] = value; }, attribute.value);
        json["score"] = rounded(attribute.score, 10'000);
        sign(json, attribute.stage);
        return json;
    }

    Json json_of(const Object& object) const {
        Json json = json_of(static_cast<const Classification&>(object));
        json["box"] = corners_of(object.box, 10);
        if (object.track_id)
            json["track_id"] = *object.track_id;
        if (object.predicted)
            json["predicted"] = true;
        if (object.corners)
            add(json, "corners", *object.corners);
        add(json, "keypoints", object.keypoints);
        if (object.mask && record_.with_masks)
            json["mask"] = mask_of(*object.mask);
        add(json, "stays", object.stays);
        add(json, "objects", object.objects);
        add(json, "classes", object.classes);
        add(json, "embeddings", object.embeddings);
        add(json, "attributes", object.attributes);
        return json;
    }

    Json json_of(const Segmentation& segmentation) const {
        Json json = {{"classes", Json::array()}};
        for (const auto& [id, share] : shares_of(segmentation, record_.size))
            json["classes"].push_back({{"class_id", id},
                                       {"label", segmentation.map->labels->at(id)},
                                       {"share", rounded(share, 1'000'000)}});
        sign(json, segmentation.stage);
        if (record_.with_masks)
            json["mask"] = mask_of(segmentation);
        return json;
    }

    Json json_of(const Zone& zone) const {
        Json json = {{"name", zone.name}, {"type", name_in(kZoneTypes, zone.kind)}};
        add(json, "points", zone.points);
        if (zone.kind == Zone::Kind::Ignored)
            return json;
        if (zone.kind == Zone::Kind::Area)
            json["inside"] = zone.inside;
        json["in"] = zone.in;
        json["out"] = zone.out;
        return json;
    }

    static Json json_of(const Point& point) { return {rounded(point.x, 10), rounded(point.y, 10)}; }

    static Json json_of(const Keypoint& keypoint) {
        Json json = json_of(keypoint.at);
        json.push_back(rounded(keypoint.score, 10'000));
        return json;
    }

    static Json json_of(const Stay& stay) {
        return {{"zone", stay.zone}, {"dwell_ns", stay.dwell.count()}};
    }

    static Json json_of(const Histogram& histogram) {
        return {{"channel", histogram.channel}, {"bins", histogram.bins}};
    }

    static Json json_of(const Event& event) {
        Json json = {{"id", event.id}, {"type", name_in(kEventTypes, event.kind)}};
        if (event.kind >= Event::Kind::Covered)
            return json;
        json["zone"] = event.zone;
        json["track_id"] = event.track_id;
        json["class_id"] = event.class_id;
        json["label"] = event.label;
        if (event.kind == Event::Kind::Cross)
            json["direction"] = event.inwards ? "in" : "out";
        if (event.kind == Event::Kind::Leave || event.kind == Event::Kind::Loiter)
            json["dwell_ns"] = event.dwell.count();
        return json;
    }

    static Json json_of(const StageReport& stage) {
        Json json = {{"name", stage.name}};
        if (!stage.inferred)
            json["inferred"] = false;
        if (const auto& source = stage.late_from)
            json["source"] = {{"frame", source->number},
                              {"pts_ns", or_null(source->pts_ns)},
                              {"width", source->size.width},
                              {"height", source->size.height}};
        if (stage.dropped > 0)
            json["dropped"] = stage.dropped;
        return json;
    }

    const FrameRecord& record_;
    bool has_several_stages_;
};

std::string text_of(const Json& json) {
    // A stage's name is a property, and may hold any bytes.
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace

std::string to_json(const FrameRecord& record) {
    return text_of(Writer(record).frame());
}

bool has_event(std::string_view lines, uint64_t id) {
    return lines.find(concat(R"({"id":)", id, ',')) != lines.npos;
}

std::string status_json(bool is_online, std::optional<uint64_t> dropped, std::string_view pipeline,
                        bool is_camera_online) {
    Json json = {{"online", is_online}};
    if (dropped)
        json["dropped"] = *dropped;
    if (!pipeline.empty()) {
        json["pipeline"] = pipeline;
        json["camera_online"] = is_online && is_camera_online;
    }
    return text_of(json);
}

bool is_cut_off_record(std::string_view text) {
    constexpr std::string_view kStart = R"({"version":1,"frame":)";
    return text.substr(0, kStart.size()) == kStart.substr(0, text.size()) && !Json::accept(text);
}

} // namespace npu
