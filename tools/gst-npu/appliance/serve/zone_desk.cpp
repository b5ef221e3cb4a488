#include "appliance/serve/zone_desk.h"

#include <algorithm>

#include "appliance/common/log.h"
#include "appliance/serve/zone_edit.h"
#include "base/file.h"
#include "cli/json.h"

namespace npu::appliance {

namespace {

using cli::Json;

/// One save at a time, so that a revision cannot be overtaken once it has been compared.
std::mutex saving;

/// The file as it is on the disk, which someone may have edited since it was loaded.
struct Stored {
    explicit Stored(const CameraView::Counter& counter) : path(counter.file->path) {
        if (file_exists(path)) {
            text = read_text_file(path, "zones file");
            file = ZoneFile::from_text(text, path);
        }
        size = file.size.value_or(counter.tally->frame_size());
    }

    std::string revision() const {
        return GlibString(g_compute_checksum_for_string(G_CHECKSUM_SHA256, text.c_str(), -1)).get();
    }

    std::string path;
    std::string text;
    ZoneFile file;
    Size size; ///< Of the picture that the points are on. Empty before the first frame.
};

http::Response response_with(const Stored& stored) {
    Json zones = Json::array();
    for (const ZoneRule& rule : stored.file.rules) {
        Json points = Json::array();
        for (const Point& point : rule.zone.points)
            points.push_back({point.x, point.y});
        zones.push_back({{"name", rule.zone.name},
                         {"type", name_in(kZoneShapes, rule.zone.kind)},
                         {"points", std::move(points)}});
    }
    return {200, "application/json",
            cli::json_text({{"revision", stored.revision()},
                            {"width", stored.size.width},
                            {"height", stored.size.height},
                            {"zones", std::move(zones)}})};
}

std::vector<DrawnZone> zones_in(const Json& json) {
    std::vector<DrawnZone> zones;
    for (const Json& given : json.at("zones").get_ref<const Json::array_t&>()) {
        for (const auto& member : given.items()) {
            if (const std::string& key = member.key();
                key != "name" && key != "type" && key != "points" && key != "was")
                throw Error(
                    Error::Kind::Settings, "A zone has \"", key.substr(0, 80),
                    "\". Give only name, type, points and was, and set the rest in the file.");
        }
        auto& [zone, earlier_name] = zones.emplace_back();
        zone.name = given.at("name").get<std::string>();
        zone.kind = parse_choice(given.at("type").get<std::string>(), kZoneShapes, "A zone's type");
        for (const Json& point : given.at("points"))
            zone.points.push_back({point.at(0).get<float>(), point.at(1).get<float>()});
        earlier_name = given.value("was", zone.name);
    }
    return zones;
}

void expect_clips_to_go_on(const std::vector<DrawnZone>& zones, const CameraView& camera) {
    for (const std::string& name : camera.facts().clip_zones) {
        for (const auto& [zone, earlier_name] : zones) {
            if (same_name(earlier_name, name) && !same_name(zone.name, name))
                throw Error(Error::Kind::Settings, "npuclips saves the events of \"", name,
                            "\", and would miss them under another name. Change its zones in the "
                            "config first.");
        }
    }
}

/// A deeper one would exhaust the stack when it is copied.
Json parse_shallow(const std::string& text) {
    return Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
        if (depth > 8)
            throw Error(Error::Kind::Settings, "The request is nested too deeply.");
        return true;
    });
}

template <typename Work>
http::Response with_zones_file(const CameraView& camera, Work work) {
    const auto counters = camera.facts().counters;
    if (counters.empty())
        return http::refusal(404, "This pipeline has no npuzones.");
    try {
        const std::lock_guard lock(saving);
        if (const Stored stored(counters[0]); stored.size.width > 0)
            return work(stored, counters[0]);
        return http::refusal(503, "The picture's size is unknown until the camera gives video.");
    } catch (const Json::exception& error) {
        return http::refusal(400, concat("The request is not a list of zones: ", error.what()));
    } catch (const Error& error) {
        return http::refusal(error.kind() == Error::Kind::Write ? 500 : 422, error.what());
    }
}

} // namespace

http::Response read_zones_of(const CameraView& camera) {
    return with_zones_file(camera,
                           [](const Stored& stored, const auto&) { return response_with(stored); });
}

http::Response save_zones_of(const CameraView& camera, const std::string& json,
                             const CameraViews& cameras) {
    return with_zones_file(camera, [&](const Stored& stored, const CameraView::Counter& counter) {
        const Json request = parse_shallow(json);
        if (!request.contains("revision"))
            return http::refusal(400, "The request needs the revision that came with the zones.");
        if (request.at("revision").get<std::string>() != stored.revision())
            return http::refusal(409,
                                 "Someone else has changed the zones. Cancel, and start again.");
        const std::vector<DrawnZone> zones = zones_in(request);
        expect_clips_to_go_on(zones, camera);
        const std::string text = with_zones(stored.text, stored.file, zones, stored.size);
        const auto file = std::make_shared<const ZoneFile>(ZoneFile::from_text(text, stored.path));
        for (const auto& other : cameras) {
            for (const auto& [used, tally] : other->facts().counters) {
                if (used->path == file->path)
                    tally->expect_fit(*file);
            }
        }
        replace_text_file(stored.path, text);
        log(Priority::Info, concat("Saved ", stored.path, " from the page."));
        for (const auto& other : cameras)
            other->change(
                [&](CameraView::Facts& facts, auto&) { facts.saved_zones.push_back(file); });
        return response_with(Stored(counter));
    });
}

} // namespace npu::appliance
