#include "appliance/config/rehearsal.h"

#include <list>

#include <gst/video/video.h>

#include "app/bus_error.h"
#include "appliance/common/flow_meter.h"
#include "appliance/common/log.h"
#include "base/lane_query.h"
#include "base/loan.h"
#include "infer/regions.h"
#include "meta/meta.h"
#include "publish/publisher.h"
#include "track/zone_geometry.h"

namespace npu::appliance {

namespace {

using app::MiniRef;
using app::Ref;

constexpr Size kAnySize{128, 96};
constexpr GstClockTime kFramePeriod = 10 * GST_MSECOND;
/// The settings are checked with the first frame. A model that takes longer to answer than this has
/// only its outputs unchecked.
constexpr std::chrono::seconds kPatience{2};

/// If the launch line leaves every station the same one.
std::optional<Size> stated_size(const std::vector<Station>& stations) {
    std::optional<Size> stated;
    for (const Station& station : stations) {
        const MiniRef<GstCaps> caps(gst_pad_peer_query_caps(station.input.get(), nullptr));
        if (gst_caps_is_any(caps.get()))
            return std::nullopt;
        for (guint index = 0; index < gst_caps_get_size(caps.get()); ++index) {
            Size size;
            if (!gst_structure_get(gst_caps_get_structure(caps.get(), index), "width", G_TYPE_INT,
                                   &size.width, "height", G_TYPE_INT, &size.height, nullptr) ||
                !(stated.value_or(size) == size))
                return std::nullopt;
            stated = size;
        }
    }
    return stated;
}

/// Where the frame's size is unknown, nothing may be refused for lying outside it.
std::shared_ptr<const ZoneFile> fitted_to_any_size(const ZoneFile& given) {
    auto file = std::make_shared<ZoneFile>(given);
    if (file->size)
        return file;
    Size& size = file->size.emplace(kAnySize);
    for (const ZoneRule& rule : file->rules) {
        const Box bounds = bounds_of(rule.zone.points);
        size = {std::max(size.width, static_cast<int>(bounds.x2) + 1),
                std::max(size.height, static_cast<int>(bounds.y2) + 1)};
    }
    return file;
}

void fit_rectangles_to_any_size(GstElement* element) {
    try {
        if (!parse_rectangles(app::string_property(element, "rectangles")).empty())
            g_object_set(element, "rectangles", "0,0,16,16", nullptr);
    } catch (const Error&) {
        return; // The element says so itself.
    }
}

void shut_down(GstElement* pipeline) {
    gst_element_set_state(pipeline, GST_STATE_NULL);
    gst_object_unref(pipeline);
}

class Rehearsal {
public:
    Rehearsal(const std::vector<Station>& stations, Size size) {
        gst_video_info_set_format(&video_, GST_VIDEO_FORMAT_NV12, size.width, size.height);
        std::vector<GstElement*> tees;
        for (const Station& station : stations) {
            GstElement* element = station.element.get();
            gst_bin_remove(GST_BIN(GST_OBJECT_PARENT(element)), element);
            gst_bin_add(GST_BIN(pipeline_.get()), element);
            gst_element_link(element, tees.emplace_back(add("tee")));
        }
        for (const Station& station : stations) {
            if (station.feeders.empty())
                gst_pad_link(cameras_.emplace_back(new_pad()).get(), station.input.get());
            else
                gst_element_link(tees[station.feeders[0]], station.element.get());
        }
        for (GstElement* tee : tees) {
            if (tee->numsrcpads == 0)
                gst_element_link(tee, add_sink());
        }
    }

    void play() {
        const bool has_started =
            gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE;
        throw_error_within(has_started ? 0 : GST_SECOND);
        for (const auto& camera : cameras_)
            begin_stream(camera.get());
        const auto deadline = std::chrono::steady_clock::now() + kPatience;
        for (int frame = 0; !has_results() && std::chrono::steady_clock::now() < deadline;
             ++frame) {
            for (const auto& camera : cameras_)
                gst_pad_push(camera.get(), blank_frame(frame));
            throw_error_within(kFramePeriod);
        }
    }

private:
    static GstPad* new_pad() {
        return GST_PAD(gst_object_ref_sink(gst_pad_new(nullptr, GST_PAD_SRC)));
    }

    GstElement* add(const char* factory) {
        GstElement* element = gst_element_factory_make(factory, nullptr);
        gst_object_set_name(GST_OBJECT(element), concat("rehearsal ", added_++).c_str());
        gst_bin_add(GST_BIN(pipeline_.get()), element);
        return element;
    }

    GstElement* add_sink() {
        GstElement* sink = add("fakesink");
        g_object_set(sink, "async", FALSE, "signal-handoffs", TRUE, nullptr);
        const auto count = +[](GstElement*, GstBuffer* frame, GstPad*, FlowMeter* meter) {
            const auto* results = gst::Attachment<Results>::find(frame);
            meter->count(results ? *results->payload : Results());
        };
        g_signal_connect(sink, "handoff", G_CALLBACK(count), &meters_.emplace_back());
        return sink;
    }

    void begin_stream(GstPad* camera) {
        GstSegment segment;
        gst_segment_init(&segment, GST_FORMAT_TIME);
        const MiniRef<GstCaps> caps(gst_video_info_to_caps(&video_));
        gst_pad_set_active(camera, TRUE);
        gst_pad_push_event(camera, gst_event_new_stream_start("rehearsal"));
        gst_pad_push_event(camera, gst_event_new_caps(caps.get()));
        gst_pad_push_event(camera, gst_event_new_segment(&segment));
    }

    GstBuffer* blank_frame(int number) {
        if (!blank_) {
            blank_.reset(gst_buffer_new_allocate(nullptr, video_.size, nullptr));
            gst_buffer_memset(blank_.get(), 0, 128, video_.size);
        }
        GstBuffer* frame = gst_buffer_copy(blank_.get());
        GST_BUFFER_PTS(frame) = number * kFramePeriod;
        return frame;
    }

    bool has_results() const {
        return std::all_of(meters_.begin(), meters_.end(), std::mem_fn(&FlowMeter::has_progressed));
    }

    void throw_error_within(GstClockTime time) const {
        const Ref<GstBus> bus(gst_element_get_bus(pipeline_.get()));
        const auto types =
            GstMessageType(GST_MESSAGE_ERROR | GST_MESSAGE_WARNING | GST_MESSAGE_INFO);
        while (
            const MiniRef<GstMessage> message{gst_bus_timed_pop_filtered(bus.get(), time, types)}) {
            if (message->type == GST_MESSAGE_ERROR)
                throw app::error_of(message.get());
            // It says nothing later, when its model is lent to it with each connection.
            if (GST_IS_ELEMENT(message->src) &&
                app::factory_of(GST_ELEMENT(message->src)) == "npuinfer")
                log(message->type == GST_MESSAGE_INFO ? Priority::Info : Priority::Warning,
                    app::error_of(message.get()).what());
        }
    }

    GstVideoInfo video_{};
    MiniRef<GstBuffer> blank_;
    int added_ = 0;
    std::list<FlowMeter> meters_;
    std::vector<Ref<GstPad>> cameras_;
    /// Last, because its threads use the others.
    Handle<GstElement, shut_down> pipeline_{
        GST_ELEMENT(gst_object_ref_sink(gst_pipeline_new(nullptr)))};
};

std::shared_ptr<Dispatcher> model_of(GstElement* infer) {
    const Ref<GstPad> input(gst_element_get_static_pad(infer, "sink"));
    const Ref<GstPad> upstream(gst_pad_get_peer(input.get()));
    const auto lane = gst::query_lane(upstream.get()).value_or(std::weak_ptr<Lane>()).lock();
    return lane ? lane->model() : nullptr;
}

} // namespace

std::vector<std::shared_ptr<Dispatcher>>
rehearse(const std::vector<Station>& stations, const app::Elements& infers,
         const std::vector<std::shared_ptr<const ZoneFile>>& zone_files) {
    const std::optional<Size> size = stated_size(stations);
    auto zone_file = zone_files.begin();
    for (const Station& station : stations) {
        GstElement* element = station.element.get();
        if (app::factory_of(element) == "npuzones") {
            gst::lend(element, size ? *zone_file : fitted_to_any_size(**zone_file));
            ++zone_file;
        }
        if (app::factory_of(element) == "npupublish")
            gst::lend(element, std::make_shared<Publisher>(Publisher::Parts()));
        if (app::factory_of(element) == "npuclips")
            gst::lend(element, std::make_shared<gst::DryRun>());
        // Or a model that sees something in a blank frame would use up ids.
        if (app::factory_of(element) == "nputrack")
            g_object_set(element, "start-threshold", 1.0, nullptr);
        // These frames are in no board's memory.
        if (g_object_class_find_property(G_OBJECT_GET_CLASS(element), "scaler"))
            gst_util_set_object_arg(G_OBJECT(element), "scaler", "cpu");
        if (!size)
            fit_rectangles_to_any_size(element);
    }
    // So that a slow or hung model holds nothing up.
    for (const auto& infer : infers)
        g_object_set(infer.get(), "live", TRUE, "interval", 1, "batch-timeout", 0, nullptr);

    Rehearsal rehearsal(stations, size.value_or(kAnySize));
    rehearsal.play();
    std::vector<std::shared_ptr<Dispatcher>> models;
    for (const auto& infer : infers)
        models.push_back(model_of(infer.get()));
    return models;
}

} // namespace npu::appliance
