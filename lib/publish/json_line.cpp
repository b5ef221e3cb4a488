#include "publish/json_line.h"

#include <algorithm>

#include "base/parse.h"
#include "formats/json_writer.h"

namespace npu {

namespace {

constexpr Choice<Zone::Kind> kZoneTypes[] = {
    {"area", Zone::Kind::Area}, {"line", Zone::Kind::Line}, {"ignore", Zone::Kind::Ignored}};

constexpr Choice<Event::Kind> kEventTypes[] = {
    {"enter", Event::Kind::Enter},     {"leave", Event::Kind::Leave},
    {"cross", Event::Kind::Cross},     {"loiter", Event::Kind::Loiter},
    {"covered", Event::Kind::Covered}, {"blinded", Event::Kind::Blinded},
    {"frozen", Event::Kind::Frozen},   {"restored", Event::Kind::Restored}};

constexpr int kPixelDecimals = 1;
constexpr int kMaskBoxDecimals = 2;
constexpr int kScoreDecimals = 4;
constexpr int kShareDecimals = 6;

/// Writes one frame.
class Writer {
public:
    explicit Writer(const FrameRecord& record)
        : record_(record),
          has_several_stages_(record.results && record.results->stages.size() > 1) {}

    std::string frame() {
        json_.open('{');
        json_.member("version", 1);
        add_frame(record_.frame, record_.pts_ns, record_.size);
        if (!record_.pipeline.empty())
            json_.member("pipeline", record_.pipeline);
        if (record_.unix_ms)
            json_.member("unix_ms", *record_.unix_ms);
        const Results* results = record_.results;
        if (!record_.events_only) {
            if (results)
                add_findings(*results);
            else
                add_list("objects", std::vector<Object>());
            if (!results || !results->inferred())
                json_.member("inferred", false);
        }
        if (results) {
            add_any("zones", results->zones);
            add_any("events", results->events);
        }
        json_.close('}');
        return json_.take();
    }

private:
    template <typename List>
    void add_list(std::string_view key, const List& items) {
        json_.key(key);
        json_.open('[');
        for (const auto& item : items)
            write(item);
        json_.close(']');
    }

    /// Leaves the key out if its list would be empty.
    template <typename List>
    void add_any(std::string_view key, const List& items) {
        if (!items.empty())
            add_list(key, items);
    }

    template <typename Item>
    void write(const Item& item) {
        json_.open('{');
        add_members(item);
        json_.close('}');
    }

    void write(float number) { json_.value(number); }
    void write(uint32_t number) { json_.value(number); }

    void write(const Point& point, std::optional<float> score = {}) {
        json_.open('[');
        json_.value(Rounded{point.x, kPixelDecimals});
        json_.value(Rounded{point.y, kPixelDecimals});
        if (score)
            json_.value(Rounded{*score, kScoreDecimals});
        json_.close(']');
    }

    void write(const Keypoint& keypoint) { write(keypoint.at, keypoint.score); }

    void add_size(Size size) {
        json_.member("width", size.width);
        json_.member("height", size.height);
    }

    void add_frame(uint64_t number, const std::optional<uint64_t>& pts_ns, Size size) {
        json_.member("frame", number);
        json_.key("pts_ns");
        if (pts_ns)
            json_.value(*pts_ns);
        else
            json_.null();
        add_size(size);
    }

    void add_box(const Box& box, int decimals) {
        json_.key("box");
        json_.open('[');
        for (const float coordinate : {box.x1, box.y1, box.x2, box.y2})
            json_.value(Rounded{coordinate, decimals});
        json_.close(']');
    }

    void add_mask(const Segmentation& segmentation) {
        const ClassMap& map = *segmentation.map;
        json_.key("mask");
        json_.open('{');
        add_size(map.size);
        add_box(segmentation.box, kMaskBoxDecimals);
        json_.key("runs");
        json_.open('[');
        const int count = map.ids.size();
        for (int start = 0, end = 0; start < count; start = end) {
            end = end_of_run(map.ids.data(), start, count);
            json_.value(map.ids[start]);
            json_.value(end - start);
        }
        json_.close(']');
        json_.close('}');
    }

    void add_findings(const Results& results) {
        add_list("objects", results.objects);
        add_any("classes", results.classes);
        if (!results.embeddings.empty())
            add_list("embedding", results.embeddings.back().values);
        if (has_several_stages_)
            add_any("embeddings", results.embeddings);
        add_any("attributes", results.attributes);
        add_any("segmentations", results.segmentations);
        add_any("histograms", results.histograms);

        const auto has_news = [](const StageReport& stage) {
            return stage.late_from || stage.dropped > 0 || stage.rested;
        };
        if (has_several_stages_ ||
            std::any_of(results.stages.begin(), results.stages.end(), has_news))
            add_any("stages", results.stages);
    }

    void sign(const std::string& stage) {
        if (has_several_stages_ && !stage.empty())
            json_.member("stage", stage);
    }

    void add_class(int id, const std::string& label) {
        json_.member("class_id", id);
        json_.member("label", label);
    }

    void add_members(const Classification& result) {
        add_class(result.class_id, result.label);
        json_.member("score", Rounded{result.score, kScoreDecimals});
        sign(result.stage);
    }

    void add_members(const Embedding& embedding) {
        sign(embedding.stage);
        add_list("values", embedding.values);
    }

    void add_members(const Attribute& attribute) {
        json_.member("name", attribute.name);
        if (const auto* text = std::get_if<std::string>(&attribute.value))
            json_.member("value", *text);
        else if (const auto* number = std::get_if<float>(&attribute.value))
            json_.member("value", *number);
        else
            add_list("value", std::get<std::vector<float>>(attribute.value));
        json_.member("score", Rounded{attribute.score, kScoreDecimals});
        sign(attribute.stage);
    }

    void add_members(const Object& object) {
        add_members(static_cast<const Classification&>(object));
        add_box(object.box, kPixelDecimals);
        if (object.track_id)
            json_.member("track_id", *object.track_id);
        if (object.predicted)
            json_.member("predicted", true);
        if (object.hidden)
            json_.member("hidden", true);
        if (object.corners)
            add_list("corners", *object.corners);
        add_any("keypoints", object.keypoints);
        if (object.mask && record_.with_masks)
            add_mask(*object.mask);
        add_any("stays", object.stays);
        add_any("objects", object.objects);
        add_any("classes", object.classes);
        add_any("embeddings", object.embeddings);
        add_any("attributes", object.attributes);
    }

    void add_members(const Segmentation& segmentation) {
        json_.key("classes");
        json_.open('[');
        for (const auto& [id, share] : shares_of(segmentation, record_.size)) {
            json_.open('{');
            add_class(id, segmentation.map->labels->at(id));
            json_.member("share", Rounded{share, kShareDecimals});
            json_.close('}');
        }
        json_.close(']');
        sign(segmentation.stage);
        if (record_.with_masks)
            add_mask(segmentation);
    }

    void add_members(const Zone& zone) {
        json_.member("name", zone.name);
        json_.member("type", name_in(kZoneTypes, zone.kind));
        add_any("points", zone.points);
        if (zone.kind == Zone::Kind::Ignored)
            return;
        if (zone.kind == Zone::Kind::Area)
            json_.member("inside", zone.inside);
        json_.member("in", zone.in);
        json_.member("out", zone.out);
    }

    void add_members(const Stay& stay) {
        json_.member("zone", stay.zone);
        json_.member("dwell_ns", stay.dwell.count());
    }

    void add_members(const Histogram& histogram) {
        json_.member("channel", histogram.channel);
        add_list("bins", histogram.bins);
    }

    void add_members(const Event& event) {
        json_.member("id", event.id);
        json_.member("type", name_in(kEventTypes, event.kind));
        if (!event.snapshot.empty())
            json_.member("snapshot", event.snapshot);
        if (!event.clip.empty())
            json_.member("clip", event.clip);
        if (event.kind >= Event::Kind::Covered)
            return;
        json_.member("zone", event.zone);
        json_.member("track_id", event.track_id);
        add_class(event.class_id, event.label);
        if (event.kind == Event::Kind::Cross)
            json_.member("direction", event.inwards ? "in" : "out");
        if (event.kind == Event::Kind::Leave || event.kind == Event::Kind::Loiter)
            json_.member("dwell_ns", event.dwell.count());
    }

    void add_members(const StageReport& stage) {
        json_.member("name", stage.name);
        if (!stage.inferred)
            json_.member("inferred", false);
        if (stage.rested)
            json_.member("rested", true);
        if (const auto& source = stage.late_from) {
            json_.key("source");
            json_.open('{');
            add_frame(source->number, source->pts_ns, source->size);
            json_.close('}');
        }
        if (stage.dropped > 0)
            json_.member("dropped", stage.dropped);
    }

    const FrameRecord& record_;
    bool has_several_stages_;
    JsonWriter json_;
};

} // namespace

std::string to_json(const FrameRecord& record) {
    return Writer(record).frame();
}

Event::Kind parse_event_type(std::string_view type, std::string_view origin) {
    return parse_choice(type, kEventTypes, origin);
}

bool has_event(std::string_view lines, uint64_t id) {
    return lines.find(concat(R"({"id":)", id, ',')) != lines.npos;
}

std::string status_json(bool is_online, std::optional<uint64_t> dropped, std::string_view pipeline,
                        bool is_camera_online) {
    JsonWriter json;
    json.open('{');
    json.member("online", is_online);
    if (dropped)
        json.member("dropped", *dropped);
    if (!pipeline.empty()) {
        json.member("pipeline", pipeline);
        json.member("camera_online", is_online && is_camera_online);
    }
    json.close('}');
    return json.take();
}

bool is_cut_off_record(std::string_view text) {
    constexpr std::string_view kStart = R"({"version":1,"frame":)";
    return text.substr(0, kStart.size()) == kStart.substr(0, text.size()) && is_unclosed_json(text);
}

} // namespace npu
