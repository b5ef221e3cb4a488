#include "benchmarks/pipelines/line.h"

#include "benchmarks/harness.h"
#include "meta/meta.h"
#include "npu/error.h"

namespace npu::bench {

namespace {

constexpr Rect kWhole{0, 0, kFrameSize.width, kFrameSize.height};
constexpr size_t kFrameBytes = kFrameSize.width * kFrameSize.height * 3 / 2;

gst::Ref<GstPad> sink_pad_of(GstElement* pipeline, const char* name) {
    const gst::Ref<GstElement> element(gst_bin_get_by_name(GST_BIN(pipeline), name));
    return gst::Ref<GstPad>(gst_element_get_static_pad(element.get(), "sink"));
}

} // namespace

Line::Line(const std::string& elements)
    : source_(GST_PAD(gst_object_ref_sink(gst_pad_new("src", GST_PAD_SRC)))) {
    const std::string line = elements + " ! fakesink name=out async=false enable-last-sample=false";
    GlibError error;
    pipeline_.reset(
        gst_parse_launch_full(line.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, error.out()));
    if (!pipeline_)
        throw Error(Error::Kind::Settings, error->message);

    const gst::Ref<GstPad> input(gst_bin_find_unlinked_pad(GST_BIN(pipeline_.get()), GST_PAD_SINK));
    gst_pad_link_full(source_.get(), input.get(), GST_PAD_LINK_CHECK_NOTHING);
    gst_pad_add_probe(
        sink_pad_of(pipeline_.get(), "out").get(), GST_PAD_PROBE_TYPE_BUFFER,
        [](GstPad*, GstPadProbeInfo* info, gpointer self) {
            static_cast<Line*>(self)->note_arrival(GST_BUFFER(info->data));
            return GST_PAD_PROBE_OK;
        },
        this, nullptr);
    gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);

    const gst::MiniRef<GstCaps> caps(
        gst_caps_from_string(concat("video/x-raw,format=NV12,colorimetry=bt709,framerate=30/1,",
                                    "width=", kWhole.width, ",height=", kWhole.height)
                                 .c_str()));
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_pad_set_active(source_.get(), TRUE);
    gst_pad_push_event(source_.get(), gst_event_new_stream_start("frames"));
    gst_pad_push_event(source_.get(), gst_event_new_caps(caps.get()));
    gst_pad_push_event(source_.get(), gst_event_new_segment(&segment));
}

Line::~Line() {
    gst_element_set_state(pipeline_.get(), GST_STATE_NULL);
}

void Line::push(uint8_t* pixels, bool is_writable, std::shared_ptr<const Results> results) {
    GstBuffer* frame =
        gst_buffer_new_wrapped_full(is_writable ? GstMemoryFlags{} : GST_MEMORY_FLAG_READONLY,
                                    pixels, kFrameBytes, 0, kFrameBytes, nullptr, nullptr);
    frame->pts = pushed_++ * GST_SECOND / 30;
    if (results)
        gst::attach(frame, std::move(results), kWhole);
    gst_pad_push(source_.get(), frame);
}

void Line::drain() {
    std::unique_lock lock(mutex_);
    awaited_ = pushed_;
    while (!drained_.wait_for(lock, std::chrono::seconds(1), [&] { return arrived_ == pushed_; }))
        throw_any_error();
}

void Line::note_arrival(GstBuffer* frame) {
    std::unique_lock lock(mutex_);
    results_ = gst::results_in(frame, kWhole);
    const bool is_last = ++arrived_ == awaited_;
    lock.unlock();
    if (is_last)
        drained_.notify_one();
}

void Line::throw_any_error() {
    const gst::MiniRef<GstMessage> message(
        gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline_.get()), GST_MESSAGE_ERROR));
    if (!message)
        return;
    GlibError error;
    gst_message_parse_error(message.get(), error.out(), nullptr);
    throw Error(Error::Kind::Runtime, error->message);
}

} // namespace npu::bench
