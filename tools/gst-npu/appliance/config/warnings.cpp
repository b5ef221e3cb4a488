#include "appliance/config/warnings.h"

#include <algorithm>
#include <filesystem>

#include "app/elements.h"
#include "appliance/common/log.h"

namespace npu::appliance {

namespace {

/// Less than this was meant in another unit.
struct LeastLikely {
    const char* factory;
    const char* property;
    int64_t value;
    const char* unit;
};

constexpr LeastLikely kLeastLikely[] = {
    {"npupublish", "max-file-size", 1000, "bytes"},
    {"splitmuxsink", "max-size-bytes", 10'000, "bytes"},
    {"splitmuxsink", "max-size-time", 100'000'000, "nanoseconds"},
};

bool is_published(size_t zones, const std::vector<PublisherSetup>& publishers) {
    return std::any_of(publishers.begin(), publishers.end(), [&](const PublisherSetup& publisher) {
        return std::count(publisher.zones.begin(), publisher.zones.end(), zones) > 0;
    });
}

bool gives_events(const std::string& zone, const Setup& setup) {
    const auto is_it = [&](const ZoneRule& rule) {
        return same_name(rule.zone.name, zone) && rule.zone.kind != Zone::Kind::Ignored;
    };
    return std::any_of(setup.zone_files.begin(), setup.zone_files.end(), [&](const auto& file) {
        return std::any_of(file->rules.begin(), file->rules.end(), is_it);
    });
}

bool has_clips_that_no_publisher_follows(const std::vector<Station>& stations) {
    const auto is = [&](size_t index, const char* factory) {
        return app::factory_of(stations[index].element.get()) == factory;
    };
    for (size_t clips = 0; clips < stations.size(); ++clips) {
        bool is_followed = false;
        for (size_t later = 0; later < stations.size(); ++later)
            is_followed |= is(later, "npupublish") && leads_to(stations, clips, later);
        if (is(clips, "npuclips") && !is_followed)
            return true;
    }
    return false;
}

/// Nothing holds the file to its own pace, so a live model sees few of its frames.
bool races_through_a_file(GstElement* pipeline) {
    const auto any_has = [](const app::Elements& elements, const char* flag) {
        return std::any_of(elements.begin(), elements.end(), [&](const auto& element) {
            return app::number_property(element.get(), flag) != 0;
        });
    };
    return !app::elements_in(pipeline, "filesrc").empty() &&
           any_has(app::elements_in(pipeline, "npuinfer"), "live") &&
           !any_has(app::elements_in(pipeline), "sync");
}

} // namespace

void warn_of_losses(const Setup& setup, GstElement* pipeline,
                    const std::vector<Station>& stations) {
    const auto warn = [&](const auto&... parts) {
        log(Priority::Warning, concat(setup.config.log_prefix, parts...));
    };
    for (const auto& [factory, property, least, unit] : kLeastLikely) {
        for (const auto& element : app::elements_in(pipeline, factory)) {
            if (const auto value = app::number_property(element.get(), property);
                value > 0 && value < least)
                warn(property, " of ", factory, " is in ", unit, ", so ", value,
                     " keeps almost nothing. Raise it.");
        }
    }
    for (const PublisherSetup& publisher : setup.publishers) {
        if (publisher.location.empty() && !publisher.mqtt)
            warn("An npupublish has neither a location nor a broker. Set one of them.");
    }
    for (size_t zones = 0; zones < setup.zone_files.size(); ++zones) {
        if (!setup.publishers.empty() && !is_published(zones, setup.publishers))
            warn("The counts and events of ", setup.zone_files[zones]->path,
                 " are not published. Put npupublish after npuzones.");
    }
    for (const std::string& zone : setup.clip_zones) {
        if (!gives_events(zone, setup))
            warn("npuclips saves the events of \"", zone,
                 "\", which is no area or line yet. Check the name.");
    }
    if (!setup.publishers.empty() && has_clips_that_no_publisher_follows(stations))
        warn("The published events do not name their clips. Put npupublish after npuclips.");
    if (races_through_a_file(pipeline))
        warn("With live=true the model skips most of a file that is read at full speed. Remove "
             "live=true, or give the sink sync=true.");
}

void warn_if_readable_by_all(const std::string& path) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    const auto others_may = [&](const fs::path& file, fs::perms right) {
        return (fs::status(file, ignored).permissions() & right) != fs::perms::none;
    };
    const fs::path file = fs::canonical(path, ignored);
    bool is_open = !file.empty() && others_may(file, fs::perms::others_read);
    for (fs::path folder = file; is_open && folder.has_relative_path();) {
        folder = folder.parent_path();
        is_open = others_may(folder, fs::perms::others_exec);
    }
    if (is_open)
        log(Priority::Warning, concat(path, " seems to hold a password, and every user can read ",
                                      "it. Give it the service's group and the mode 640."));
}

} // namespace npu::appliance
