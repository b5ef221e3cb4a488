#include "appliance/config/setup.h"

#include <algorithm>

#include "appliance/common/log.h"
#include "appliance/common/viewpoint.h"
#include "appliance/config/rehearsal.h"
#include "appliance/config/warnings.h"
#include "appliance/recording/recordings.h"
#include "base/file.h"
#include "base/text.h"
#include "publish/mqtt_session.h"

namespace npu::appliance {

namespace {

/// That would look like a lost camera or disk. rtspsrc also forgets an address that it cannot read.
bool lacks_address(GstElement* element) {
    return GST_IS_URI_HANDLER(element) &&
           !GlibString(gst_uri_handler_get_uri(GST_URI_HANDLER(element)));
}

bool is_recorder_without_location(GstElement* element) {
    if (app::factory_of(element) != "splitmuxsink")
        return false;
    GstElement* sink = nullptr;
    g_object_get(element, "sink", &sink, nullptr);
    return !app::Ref<GstElement>(sink) && app::string_property(element, "location").empty();
}

void check_elements(const PipelineConfig& config, GstElement* pipeline) {
    if (app::sources_of(pipeline).empty() || app::last_of_ours(pipeline).empty())
        throw config.blame("The launch line needs a source, and a gst-npu element after it.");
    for (const char* factory : {"appsrc", "appsink"}) {
        if (!app::elements_in(pipeline, factory).empty())
            throw config.blame(concat("An ", factory, " needs a program of your own. Remove it."));
    }
    for (const auto& child : app::children_of(pipeline)) {
        GstElement* element = child.get();
        const bool needs_one = app::is_source(element) || app::factory_of(element) == "filesink";
        if ((needs_one && lacks_address(element)) || is_recorder_without_location(element))
            throw config.blame(element, "location", "Its location is missing or malformed.");
        if (starts_with(app::string_property(element, "location"), "~/"))
            throw config.blame(element, "location", "Only a shell knows ~. Write the whole path.");
    }
}

/// Calls `read` with a property's text. A missing file is then a mistake, whereas a missing device,
/// whose error is of the same kind, may come.
template <typename Read>
auto read_property(const PipelineConfig& config, GstElement* element, const char* name, Read read) {
    try {
        return read(app::string_property(element, name));
    } catch (const Error& error) {
        throw config.blame(element, name, error.what());
    }
}

void expect_file(const std::string& path) {
    if (!path.empty())
        MappedFile(path, "file").bytes();
}

std::shared_ptr<const ZoneFile> read_zones(const PipelineConfig& config, const std::string& path) {
    if (path.empty())
        throw Error(Error::Kind::Settings, "There are no zones. Set location to a zones file.");
    if (config.may_lack_zones_file && !file_exists(path) && file_exists(folder_of(path))) {
        log(Priority::Info,
            concat(config.log_prefix, "There is no ", path, " yet. Draw zones on the page."));
        return std::make_shared<const ZoneFile>(ZoneFile{path, {}, {}});
    }
    return std::make_shared<const ZoneFile>(ZoneFile::read(path));
}

MqttPublisher::Settings read_mqtt(const PipelineConfig& config, GstElement* element) {
    MqttPublisher::Settings mqtt;
    const std::string url = read_property(config, element, "broker", [](const auto& text) {
        MqttSession::expect_support();
        Broker::from(text, "");
        return text;
    });
    mqtt.broker = read_property(config, element, "credentials",
                                [&](const auto& path) { return Broker::from(url, path); });
    mqtt.topic = read_property(config, element, "topic", [&](const auto& topic) {
        return MqttPublisher::checked_topic(topic.empty() ? config.default_topic : topic);
    });
    mqtt.queue_size = app::number_property(element, "queue-size");
    mqtt.pipeline = config.name;
    return mqtt;
}

PublisherSetup read_publisher(const PipelineConfig& config, GstElement* element) {
    PublisherSetup setup;
    setup.location = app::string_property(element, "location");
    setup.rotation.max_file_size = app::number_property(element, "max-file-size");
    setup.rotation.max_files = app::number_property(element, "max-files");
    setup.masks = app::number_property(element, "masks") != 0;
    setup.events_only = app::number_property(element, "events-only") != 0;
    if (!app::string_property(element, "broker").empty())
        setup.mqtt = read_mqtt(config, element);
    return setup;
}

std::vector<size_t> zones_before(const std::vector<Station>& stations, size_t publisher) {
    std::vector<size_t> found;
    for (size_t index = 0, zones = 0; index < stations.size(); ++index) {
        if (app::factory_of(stations[index].element.get()) != "npuzones")
            continue;
        if (leads_to(stations, index, publisher))
            found.push_back(zones);
        ++zones;
    }
    return found;
}

/// All that bears on whether it opens: its settings, and the formats that are asked of it.
std::string describe_source(GstElement* source) {
    std::string text(app::factory_of(source));
    guint count = 0;
    const Handle<GParamSpec*, g_free> specs(
        g_object_class_list_properties(G_OBJECT_GET_CLASS(source), &count));
    for (const GParamSpec* spec : std::vector(specs.get(), specs.get() + count)) {
        if ((spec->flags & G_PARAM_READWRITE) != G_PARAM_READWRITE ||
            spec->owner_type == GST_TYPE_OBJECT)
            continue;
        text += concat('\n', app::string_property(source, spec->name),
                       app::number_property(source, spec->name));
    }
    for (const auto& pad : app::src_pads_of(source)) {
        const app::MiniRef<GstCaps> caps(gst_pad_peer_query_caps(pad.get(), nullptr));
        text += GlibString(gst_caps_to_string(caps.get())).get();
    }
    return text;
}

std::string checked_prefix(const KeySection::Value& prefix) {
    try {
        return MqttPublisher::checked_topic(prefix.text);
    } catch (const Error& error) {
        throw Error(Error::Kind::Settings, prefix.origin, ": This ", error.what());
    }
}

void check_watching(const Setup& setup, const std::vector<Station>& stations) {
    const PipelineConfig& config = setup.config;
    if (config.is_watched && !choose_viewpoint(stations))
        throw config.blame("Its branches pixelate apart, so no picture is safe to show. Put one "
                           "npuoverlay with all that is to be hidden before the tee.");
    if (config.home_assistant && !setup.first_broker())
        throw config.blame("home-assistant needs a broker. Add npupublish events-only=true "
                           "broker=mqtt://HOST after the other gst-npu elements.");
}

} // namespace

Setup::Setup(PipelineConfig given) : config(std::move(given)) {
    const Pipeline copy = config.make_pipeline();
    check_elements(config, copy.element());
    for (const auto& source : app::sources_of(copy.element()))
        sources_ += describe_source(source.get());
    for (const auto& element : app::elements_in(copy.element())) {
        if (read_property(config, element.get(), "location",
                          [&](const auto&) { return is_recording(element.get()); }))
            recording_locations.push_back(app::string_property(element.get(), "location"));
    }

    const std::vector<Station> stations = stations_of(copy.element());
    for (size_t index = 0; index < stations.size(); ++index) {
        GstElement* element = stations[index].element.get();
        if (app::factory_of(element) == "npuzones")
            zone_files.push_back(read_property(config, element, "location", [&](const auto& path) {
                return read_zones(config, path);
            }));
        if (app::factory_of(element) == "npuclips") {
            clip_folders.push_back(app::string_property(element, "location"));
            const std::string names = app::string_property(element, "zones");
            for (const std::string_view name : words(names, ",;"))
                clip_zones.emplace_back(unquote(name));
        }
        if (app::factory_of(element) == "npupublish")
            publishers.emplace_back(read_publisher(config, element)).zones =
                zones_before(stations, index);
    }
    check_watching(*this, stations);
    if (config.home_assistant)
        discovery_prefix = checked_prefix(*config.home_assistant);
    warn_of_losses(*this, copy.element(), stations);

    const app::Elements infers = app::elements_in(copy.element(), "npuinfer");
    for (const auto& infer : infers) {
        for (const char* file : {"model", "labels"})
            read_property(config, infer.get(), file, expect_file);
    }
    try {
        models = rehearse(stations, infers, zone_files);
    } catch (const Error& error) {
        throw is_mistake(error) ? config.blame(error.what())
                                : Error(error.kind(), config.log_prefix, error.what());
    }
}

std::string Setup::contents() const {
    std::ostringstream text;
    const auto add = [&](const auto&... parts) { ((text << parts << '\n'), ...); };
    add(config.name, config.launch.text, config.source_timeout.count(), config.is_watched,
        discovery_prefix);
    for (const auto& [element, name, value] : config.properties)
        add(element, name, value.text);
    for (const auto& file : zone_files) {
        add(file->size.value_or(Size()));
        for (const auto& [zone, anchor, classes, min_stay, loiter] : file->rules) {
            add(zone.name, static_cast<int>(zone.kind), static_cast<int>(anchor),
                join(classes, ","), min_stay.count(), loiter ? loiter->count() : -1);
            for (const Point& point : zone.points)
                add(point.x, point.y);
        }
    }
    return text.str();
}

bool Setup::is_same(const Setup& other) const {
    return contents() == other.contents() && models == other.models &&
           std::equal(publishers.begin(), publishers.end(), other.publishers.begin(),
                      other.publishers.end(),
                      [](const auto& a, const auto& b) { return a.mqtt == b.mqtt; });
}

const MqttPublisher::Settings* Setup::first_broker() const {
    for (const PublisherSetup& publisher : publishers) {
        if (publisher.mqtt)
            return &*publisher.mqtt;
    }
    return nullptr;
}

std::shared_ptr<const Setup> Setup::with_zones(const std::shared_ptr<const ZoneFile>& file) const {
    const auto changed = std::make_shared<Setup>(*this);
    std::replace_if(
        changed->zone_files.begin(), changed->zone_files.end(),
        [&](const auto& other) { return other->path == file->path; }, file);
    return changed;
}

} // namespace npu::appliance
