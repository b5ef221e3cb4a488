#include "media/media_pipeline.h"

#include <gst/app/gstappsink.h>

#include "npu/error.h"

namespace npu::cli {

namespace {

/// An appsink is not told of errors, so its reader looks at the bus this often.
constexpr GstClockTime kPollInterval = 20 * GST_MSECOND;

} // namespace

MediaPipeline::MediaPipeline(const std::string& line) {
    gst_init(nullptr, nullptr);
    GlibError error;
    GstElement* pipeline =
        gst_parse_launch_full(line.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, error.out());
    if (!pipeline)
        throw Error(Error::Kind::NotFound, "GStreamer cannot build a pipeline: ", error->message,
                    ". Install the plugin that has it, or set GST_PLUGIN_PATH.");
    pipeline_.reset(GST_ELEMENT(gst_object_ref_sink(pipeline)));
}

MediaPipeline::~MediaPipeline() {
    gst_element_set_state(pipeline_.get(), GST_STATE_NULL);
}

GstElement* MediaPipeline::element(const char* name) const {
    GstElement* found = gst_bin_get_by_name(GST_BIN(pipeline_.get()), name);
    const gst::Ref<GstElement> spare_reference(found);
    return found;
}

void MediaPipeline::play() {
    if (gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE &&
        !failure())
        failure_ = "The pipeline does not start.";
}

void MediaPipeline::listen(GstClockTime patience, GstMessageType types) const {
    if (failure_)
        return;
    const gst::Ref<GstBus> bus(gst_element_get_bus(pipeline_.get()));
    const gst::MiniRef<GstMessage> message(gst_bus_timed_pop_filtered(bus.get(), patience, types));
    if (!message || GST_MESSAGE_TYPE(message.get()) != GST_MESSAGE_ERROR)
        return;
    GlibError error;
    gst_message_parse_error(message.get(), error.out(), nullptr);
    failure_ = error->message;
    if (error->domain == GST_CORE_ERROR && error->code == GST_CORE_ERROR_MISSING_PLUGIN)
        failure_ = "It has no video, or GStreamer lacks its decoder. gst-libav has most of them.";
    if (failure_->empty() || failure_->back() != '.')
        *failure_ += '.';
}

std::optional<std::string> MediaPipeline::failure() const {
    listen(0, GST_MESSAGE_ERROR);
    return failure_;
}

std::optional<std::string> MediaPipeline::wait_for_end() const {
    listen(GST_CLOCK_TIME_NONE, static_cast<GstMessageType>(GST_MESSAGE_ERROR | GST_MESSAGE_EOS));
    return failure_;
}

gst::MiniRef<GstSample> MediaPipeline::pull() {
    GstAppSink* sink = GST_APP_SINK(element("sink"));
    for (;;) {
        if (GstSample* sample = gst_app_sink_try_pull_sample(sink, kPollInterval))
            return gst::MiniRef<GstSample>(sample);
        if (gst_app_sink_is_eos(sink) || failure())
            return nullptr;
    }
}

std::optional<GstClockTime> MediaPipeline::duration() const {
    gint64 duration = 0;
    if (!gst_element_query_duration(pipeline_.get(), GST_FORMAT_TIME, &duration) || duration <= 0)
        return std::nullopt;
    return duration;
}

} // namespace npu::cli
