// npupublish writes each frame's results as a line of JSON, to a file, the bus or MQTT.
//
//   ... ! npuyolodecode ! npupublish location=out.jsonl ! ...

#include <utility>

#include "publish/json_line.h"
#include "publish/line_file.h"
#include "publish/mqtt_publisher.h"
#include "support/filter.h"
#include "support/messages.h"
#include "support/properties.h"

namespace npu::gst {

namespace {

constexpr std::chrono::seconds kLongWait{3};

struct PublishSettings {
    std::string location;
    bool append = false;
    bool post_messages = false;
    bool masks = false;
    bool events_only = false;

    std::string broker;
    std::string topic;
    std::string credentials;
    int queue_size = 1000;
};

class Publish : public Filter {
public:
    using Filter::Filter;

    Settings<PublishSettings> settings;

private:
    void start() override {
        chosen_ = *settings.snapshot();
        frames_ = 0;
        is_interrupted_ = false;
        has_told_of_wait_ = false;
        if (!chosen_.location.empty())
            file_.emplace(chosen_.location, chosen_.append,
                          [this](auto waited) { return keeps_waiting(waited); });
        if (chosen_.broker.empty())
            warn_of_unused_settings();
        else
            mqtt_.emplace(Broker::from(chosen_.broker, chosen_.credentials),
                          chosen_.topic.empty() ? concat("gst-npu/", g_get_host_name())
                                                : chosen_.topic,
                          chosen_.events_only ? "events" : "results", chosen_.queue_size);
    }

    void warn_of_unused_settings() {
        const std::pair<const char*, bool> for_mqtt[] = {
            {"topic", !chosen_.topic.empty()},
            {"credentials", !chosen_.credentials.empty()},
            {"queue-size", chosen_.queue_size != PublishSettings().queue_size}};
        for (const auto& [property, is_set] : for_mqtt) {
            if (is_set)
                post_warning(element(), concat(property, " has no use without a broker, and ",
                                               "nothing is sent by MQTT. Set broker."));
        }
    }

    bool keeps_waiting(LineFile::Duration waited) {
        if (waited >= kLongWait && !std::exchange(has_told_of_wait_, true))
            post_warning(element(),
                         concat("Nothing has been read from ", file_->name(), " for ",
                                kLongWait.count(),
                                " s, and the video waits. Start its reader, or put npupublish "
                                "between tee ! queue leaky=downstream and fakesink async=false."),
                         GST_RESOURCE_ERROR_WRITE);
        return !is_interrupted_;
    }

    void stop() override {
        file_.reset();
        mqtt_.reset();
    }

    void interrupt() override { is_interrupted_ = true; }
    void flushed() override { is_interrupted_ = false; }

    void end_of_stream() override {
        if (file_)
            file_->drop_old_lines();
        if (mqtt_)
            mqtt_->drain();
        post_warnings();
    }

    MiniRef<GstBuffer> process(MiniRef<GstBuffer> frame) override {
        const Rect visible = visible_rect(info(), frame.get());
        const auto results = expect_results(frame.get(), visible);
        FrameRecord record{frames_++,     std::nullopt,  visible.size(),
                           results.get(), chosen_.masks, chosen_.events_only};
        if (GST_BUFFER_PTS_IS_VALID(frame.get()))
            record.pts_ns = GST_BUFFER_PTS(frame.get());
        if (mqtt_ || chosen_.events_only)
            record.unix_ms = g_get_real_time() / 1000;

        const bool has_events = results && !results->events.empty();
        if (has_events || !chosen_.events_only)
            publish(to_json(record), has_events);
        else if (file_)
            file_->drop_old_lines();
        post_warnings();
        return frame;
    }

    void publish(const std::string& json, bool has_events) {
        if (mqtt_)
            mqtt_->publish(json, has_events);
        if (file_)
            file_->write_line(json);
        if (chosen_.post_messages || (!file_ && !mqtt_)) {
            GstStructure* content =
                gst_structure_new("npu-results", "json", G_TYPE_STRING, json.c_str(), nullptr);
            gst_element_post_message(element(),
                                     gst_message_new_element(GST_OBJECT(element()), content));
        }
    }

    void post_warnings() {
        if (!mqtt_)
            return;
        for (const std::string& text : mqtt_->take_warnings())
            post_warning(element(), text, GST_RESOURCE_ERROR_WRITE);
    }

    PublishSettings chosen_;
    std::atomic<bool> is_interrupted_{false};
    bool has_told_of_wait_ = false;
    std::optional<LineFile> file_;
    std::optional<MqttPublisher> mqtt_;
    uint64_t frames_ = 0;
};

const ElementType& publish_type() {
    using S = PublishSettings;
    const Properties<Publish> add(kAtStart);
    static const ElementType type{
        "npupublish",
        "GstNpuPublish",
        "NPU publisher",
        "Filter/Analyzer/Video",
        "Writes results as JSON Lines, posts them on the bus, or sends them by MQTT",
        any_video_caps,
        Filter::parent_type(),
        Filter::init_class,
        create<Publish>,
        {
            add.string("location", &S::location,
                       "The file to write, or - for standard output (unset: post messages)"),
            add.flag("append", &S::append, "Whether to keep the lines that the file has"),
            add.flag("post-messages", &S::post_messages,
                     "Whether to post npu-results messages even with a location or a broker"),
            add.flag("masks", &S::masks, "Whether to write each class map, as run lengths"),
            add.flag("events-only", &S::events_only,
                     "Whether to give only zones and events, and only for frames with events"),
            add.string("broker", &S::broker,
                       "An MQTT broker: mqtt://HOST:PORT, or mqtts:// for TLS"),
            add.string("topic", &S::topic, "What MQTT topics begin with (unset: gst-npu/HOSTNAME)"),
            add.string("credentials", &S::credentials,
                       "The key file with the login and the certificates for the broker"),
            add.integer("queue-size", &S::queue_size, 1, 1'000'000,
                        "The most messages that wait for the broker"),
        }};
    return type;
}

const Listed kListed(publish_type);

} // namespace

} // namespace npu::gst
