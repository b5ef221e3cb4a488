// npupublish writes each frame's results as a line of JSON, to a file, the bus or MQTT.
//
//   ... ! npudecode ! npupublish location=out.jsonl ! ...

#include <utility>

#include "base/filter.h"
#include "base/loan.h"
#include "base/messages.h"
#include "base/properties.h"
#include "base/tracker_query.h"
#include "publish/publisher.h"

namespace npu::gst {

namespace {

constexpr std::chrono::seconds kLongWait{3};

struct PublishSettings {
    std::string location;
    bool append = false;
    int max_file_size = FileRotation().max_file_size;
    int max_files = FileRotation().max_files;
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

    PropertyValues<PublishSettings> settings;

private:
    void start() override {
        chosen_ = *settings.snapshot();
        frames_ = 0;
        is_interrupted_ = false;
        has_told_of_wait_ = false;
        publisher_ = borrow<Publisher>(element());
        is_lent_ = publisher_ != nullptr;
        // Not every network source calls itself live, and the service's lines span many streams.
        is_live_ = is_lent_ ? std::optional(true) : std::nullopt;
        if (!is_lent_)
            publisher_ = make_publisher();
        publisher_->open();
        if (chosen_.broker.empty())
            warn_of_unused_settings();
    }

    std::shared_ptr<Publisher> make_publisher() const {
        Publisher::Parts parts{chosen_.masks, chosen_.events_only};
        parts.feed = feed_;
        if (!chosen_.location.empty()) {
            parts.file = std::make_shared<ResultsFile>(chosen_.location, chosen_.append,
                                                       ResultsFile::OnFullDisk::Throw);
            parts.file->set_rotation({chosen_.max_file_size, chosen_.max_files});
        }
        if (!chosen_.broker.empty()) {
            const std::string topic =
                chosen_.topic.empty() ? concat("gst-npu/", g_get_host_name()) : chosen_.topic;
            parts.mqtt = std::make_shared<MqttPublisher>(
                MqttPublisher::Settings{Broker::from(chosen_.broker, chosen_.credentials),
                                        MqttPublisher::checked_topic(topic), chosen_.queue_size},
                MqttPublisher::Backlog());
        }
        return std::make_shared<Publisher>(std::move(parts));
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
                         concat("Nothing has been read from ",
                                chosen_.location == "-" ? "standard output" : chosen_.location,
                                " for ", kLongWait.count(),
                                " s, and the video waits. Start its reader, or put npupublish "
                                "between tee ! queue leaky=downstream and fakesink async=false."),
                         GST_RESOURCE_ERROR_WRITE);
        return !is_interrupted_;
    }

    void stop() override { publisher_.reset(); }
    void interrupt() override { is_interrupted_ = true; }
    void flushed() override { is_interrupted_ = false; }
    std::optional<bool> answer(GstQuery* query) override { return refuse_tracker_query(query); }

    void end_of_stream() override {
        for (const std::string& line : publisher_->publish_rest(is_live(), keeps_waiting_))
            post(line);
        if (!is_lent_)
            publisher_->drain();
        post_warnings();
    }

    bool is_live() {
        if (!is_live_) {
            const MiniRef<GstQuery> query(gst_query_new_latency());
            gboolean live = FALSE;
            if (!gst_pad_peer_query(GST_BASE_TRANSFORM_SINK_PAD(element()), query.get()))
                return false;
            gst_query_parse_latency(query.get(), &live, nullptr, nullptr);
            is_live_ = live;
        }
        return *is_live_;
    }

    MiniRef<GstBuffer> process(MiniRef<GstBuffer> frame) override {
        const Rect visible = visible_rect(info(), frame.get());
        const auto results = expect_results(frame.get(), visible);
        FrameRecord record{frames_++, std::nullopt, visible.size(), results.get()};
        if (GST_BUFFER_PTS_IS_VALID(frame.get()))
            record.pts_ns = GST_BUFFER_PTS(frame.get());
        if (const auto line = publisher_->publish(record, is_live(), keeps_waiting_))
            post(*line);
        post_warnings();
        return frame;
    }

    void post(const std::string& line) {
        if (!chosen_.post_messages && publisher_->has_destination())
            return;
        GstStructure* content =
            gst_structure_new("npu-results", "json", G_TYPE_STRING, line.c_str(), nullptr);
        gst_element_post_message(element(),
                                 gst_message_new_element(GST_OBJECT(element()), content));
    }

    /// The lender tells of its own publisher, also while no frames come.
    void post_warnings() {
        if (is_lent_)
            return;
        for (const std::string& text : publisher_->look_after())
            post_warning(element(), text, GST_RESOURCE_ERROR_WRITE);
    }

    PublishSettings chosen_;
    std::atomic<bool> is_interrupted_{false};
    bool has_told_of_wait_ = false;
    const Publisher::KeepsWaiting keeps_waiting_ = [this](auto waited) {
        return keeps_waiting(waited);
    };
    /// Outlasts a stop, so that an element that is restarted alone repeats no events.
    const std::shared_ptr<EventFeed> feed_ = std::make_shared<EventFeed>();
    std::shared_ptr<Publisher> publisher_;
    bool is_lent_ = false;
    std::optional<bool> is_live_;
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
            add.integer("max-file-size", &S::max_file_size, 0, G_MAXINT,
                        "Bytes after which the file becomes LOCATION.1 (0: no limit)"),
            add.integer("max-files", &S::max_files, 2, 1000,
                        "How many files max-file-size keeps, with the one being written"),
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
