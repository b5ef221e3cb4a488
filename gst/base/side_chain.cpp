#include "base/side_chain.h"

#include "npu/error.h"

namespace npu::gst {

namespace {

constexpr GstClockTime kPatience = 2 * GST_SECOND;

void hand_out(GstElement*, GstBuffer* buffer, GstPad* pad, SideChain::Output* output) {
    const MiniRef<GstCaps> caps(gst_pad_get_current_caps(pad));
    // The buffer may be one of a device's few, and its metadata may hold a model's results.
    const MiniRef<GstBuffer> copy(gst_buffer_copy_region(
        buffer,
        GstBufferCopyFlags(GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS |
                           GST_BUFFER_COPY_MEMORY | GST_BUFFER_COPY_DEEP),
        0, -1));
    (*output)(MiniRef<GstSample>(gst_sample_new(copy.get(), caps.get(), nullptr, nullptr)));
}

void throw_if_error(GstMessage* message) {
    if (!message || message->type != GST_MESSAGE_ERROR)
        return;
    GlibError error;
    gst_message_parse_error(message, error.out(), nullptr);
    throw Error(Error::Kind::Runtime, error->message);
}

} // namespace

SideChain::SideChain(const std::string& line, Output output)
    : output_(std::move(output)),
      input_(GST_PAD(gst_object_ref_sink(gst_pad_new(nullptr, GST_PAD_SRC)))) {
    const std::string whole =
        concat("identity name=first ! ", line,
               output_ ? " ! fakesink name=last signal-handoffs=true enable-last-sample=false" : "",
               " async=false sync=false");
    GlibError error;
    if (GstElement* made =
            gst_parse_launch_full(whole.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, error.out()))
        pipeline_.reset(GST_ELEMENT(gst_object_ref_sink(made)));
    if (error)
        throw Error(Error::Kind::NotFound, "GStreamer has ", error->message, ".");

    const Ref<GstElement> first(gst_bin_get_by_name(GST_BIN(pipeline_.get()), "first"));
    const Ref<GstPad> sink(gst_element_get_static_pad(first.get(), "sink"));
    gst_pad_link_full(input_.get(), sink.get(), GST_PAD_LINK_CHECK_NOTHING);
    if (const Ref<GstElement> last{gst_bin_get_by_name(GST_BIN(pipeline_.get()), "last")})
        g_signal_connect(last.get(), "handoff", G_CALLBACK(hand_out), &output_);
}

SideChain::~SideChain() {
    gst_element_set_state(pipeline_.get(), GST_STATE_NULL);
}

void SideChain::set(const char* element, const char* property, const std::string& text) {
    const Ref<GstElement> found(gst_bin_get_by_name(GST_BIN(pipeline_.get()), element));
    g_object_set(found.get(), property, text.c_str(), nullptr);
}

void SideChain::throw_error() const {
    const Ref<GstBus> bus(gst_element_get_bus(pipeline_.get()));
    throw_if_error(MiniRef<GstMessage>(gst_bus_pop_filtered(bus.get(), GST_MESSAGE_ERROR)).get());
}

void SideChain::push(MiniRef<GstBuffer> buffer, GstCaps* caps) {
    const bool is_first = !caps_;
    if (is_first) {
        gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);
        throw_error();
        gst_pad_set_active(input_.get(), TRUE);
        send(gst_event_new_stream_start("side"));
    }
    if (is_first || !gst_caps_is_equal(caps, caps_.get())) {
        caps_.reset(gst_caps_ref(caps));
        send(gst_event_new_caps(caps));
    }
    if (is_first) {
        GstSegment segment;
        gst_segment_init(&segment, GST_FORMAT_TIME);
        send(gst_event_new_segment(&segment));
    }
    const GstFlowReturn flow = gst_pad_push(input_.get(), buffer.release());
    throw_error();
    if (flow != GST_FLOW_OK)
        throw Error(Error::Kind::Runtime, "The video is refused as ", gst_flow_get_name(flow), ".");
}

void SideChain::finish() {
    if (!caps_)
        return;
    send(gst_event_new_eos());
    const Ref<GstBus> bus(gst_element_get_bus(pipeline_.get()));
    const MiniRef<GstMessage> message(gst_bus_timed_pop_filtered(
        bus.get(), kPatience, GstMessageType(GST_MESSAGE_ERROR | GST_MESSAGE_EOS)));
    throw_if_error(message.get());
}

} // namespace npu::gst
