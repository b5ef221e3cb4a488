#include "rig/pipeline.h"

#include <algorithm>
#include <thread>

#include "base/text.h"

namespace npu::test {

namespace {

constexpr int kEndings = GST_MESSAGE_ERROR | GST_MESSAGE_EOS;
constexpr int kKeptMessages =
    kEndings | GST_MESSAGE_WARNING | GST_MESSAGE_INFO | GST_MESSAGE_ELEMENT | GST_MESSAGE_LATENCY;

std::string text_of_error(GstMessage* message) {
    GlibError error;
    gst_message_parse_error(message, error.out(), nullptr);
    GstElementFactory* factory = gst_element_get_factory(GST_ELEMENT(message->src));
    return concat(GST_OBJECT_NAME(factory), ": ", error->message);
}

/// Gives up a reference to an object that its parent keeps alive.
template <typename T>
T* borrow(T* object) {
    gst_object_unref(object);
    return object;
}

Frame frame_on(GstPad* pad, GstBuffer* buffer) {
    Frame frame{{gst_buffer_ref(buffer), gst::unref_mini_object}, {}};
    gst_video_info_from_caps(&frame.info, MiniRef<GstCaps>(gst_pad_get_current_caps(pad)).get());
    return frame;
}

} // namespace

Pipeline::Pipeline(const std::string& line) {
    const bool has_sink = line.find("name=out") != std::string::npos;
    GlibError error;
    GstElement* bin =
        gst_parse_launch((has_sink ? line : line + " ! fakesink name=out").c_str(), error.out());
    if (error)
        throw std::runtime_error(error->message);
    bin_.reset(GST_ELEMENT(gst_object_ref_sink(bin)));

    watch_bus();
    if (const Ref<GstPad> input{gst_bin_find_unlinked_pad(GST_BIN(bin), GST_PAD_SINK)})
        become_source_of(input.get());
    for (GList* child = GST_BIN_CHILDREN(bin); child; child = child->next) {
        if (g_str_equal(G_OBJECT_TYPE_NAME(child->data), "GstFakeSink"))
            watch_sink(GST_ELEMENT(child->data));
    }
}

Pipeline::~Pipeline() {
    set_state(GST_STATE_NULL);
}

void Pipeline::watch_bus() {
    const auto keep = [](GstBus*, GstMessage* message, gpointer self) {
        const Message owned(message, gst::unref_mini_object);
        auto& pipeline = *static_cast<Pipeline*>(self);
        if (message->type & (pipeline.keeps_frames_ ? kKeptMessages : kEndings))
            pipeline.record_.change([&](Record& record) { record.messages.push_back(owned); });
        return GST_BUS_DROP;
    };
    gst_bus_set_sync_handler(GST_ELEMENT_BUS(bin()), keep, this, nullptr);
}

void Pipeline::watch_sink(GstElement* sink) {
    // A sink that prerolls would block the test's own thread.
    g_object_set(sink, "enable-last-sample", FALSE, "async", source_ == nullptr, nullptr);
    const std::string name = GST_OBJECT_NAME(sink);
    GstPad* input = pad(name.c_str(), "sink");
    probe(input, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, [=](GstPadProbeInfo* info) {
        const bool is_frame = GST_IS_BUFFER(info->data);
        record_.change([&](Record& record) {
            record.frame_count += is_frame && name == "out";
            if (keeps_frames_ && is_frame)
                record.frames[name].push_back(frame_on(input, GST_BUFFER(info->data)));
            if (keeps_frames_ && name == "out")
                record.arrivals.emplace_back(is_frame ? "frame" : GST_EVENT_TYPE_NAME(info->data));
        });
        return GST_PAD_PROBE_OK;
    });
}

void Pipeline::become_source_of(GstPad* input) {
    source_.reset(GST_PAD(gst_object_ref_sink(gst_pad_new("test", GST_PAD_SRC))));
    gst_pad_set_query_function(source(), [](GstPad* pad, GstObject*, GstQuery* query) {
        if (GST_QUERY_TYPE(query) != GST_QUERY_LATENCY)
            return gst_pad_query_default(pad, nullptr, query);
        gst_query_set_latency(query, TRUE, kSourceLatency, 2 * kSourceLatency);
        return gboolean{TRUE};
    });
    gst_pad_link_full(source(), input, GST_PAD_LINK_CHECK_NOTHING);
}

GstElement* Pipeline::element(const char* name) const {
    return borrow(gst_bin_get_by_name(GST_BIN(bin()), name));
}

GstPad* Pipeline::pad(const char* element_name, const char* name) const {
    return borrow(gst_element_get_static_pad(element(element_name), name));
}

void Pipeline::probe(GstPad* pad, int type, Probe probe) {
    gst_pad_add_probe(
        pad, static_cast<GstPadProbeType>(type),
        [](GstPad*, GstPadProbeInfo* info, gpointer call) {
            return (*static_cast<Probe*>(call))(info);
        },
        new Probe(std::move(probe)), [](gpointer call) { delete static_cast<Probe*>(call); });
}

bool Pipeline::set_state(GstState state) {
    const bool changed = gst_element_set_state(bin(), state) != GST_STATE_CHANGE_FAILURE;
    if (source_)
        gst_pad_set_active(source(), state > GST_STATE_READY);
    if (state <= GST_STATE_READY) {
        caps_.reset();
        has_segment_ = false;
    }
    return changed;
}

void Pipeline::announce(const Scene& scene) {
    if (!caps_) {
        EXPECT_TRUE(set_state(GST_STATE_PLAYING));
        send(gst_event_new_stream_start("test"));
    }
    if (auto caps = scene.caps(); !caps_ || !gst_caps_is_equal(caps.get(), caps_.get())) {
        caps_ = std::move(caps);
        send(gst_event_new_caps(caps_.get()));
    }
    if (!std::exchange(has_segment_, true)) {
        GstSegment segment;
        gst_segment_init(&segment, GST_FORMAT_TIME);
        send(gst_event_new_segment(&segment));
    }
}

GstFlowReturn Pipeline::push(const Scene& scene, MiniRef<GstBuffer> buffer) {
    announce(scene);
    if (!buffer)
        buffer = scene.paint();
    GST_BUFFER_OFFSET(buffer.get()) = pushed_;
    GST_BUFFER_PTS(buffer.get()) = pushed_++ * kFrameTime;
    return gst_pad_push(source(), buffer.release());
}

void Pipeline::push_numbered(int count) {
    for (int index = 0; index < count; ++index)
        EXPECT_EQ(push(Scene::numbered(pushed_)), GST_FLOW_OK);
}

bool Pipeline::send(GstEvent* event) {
    return gst_pad_push_event(source(), event);
}

void Pipeline::flush() {
    send(gst_event_new_flush_start());
    EXPECT_TRUE(send(gst_event_new_flush_stop(TRUE)));
    has_segment_ = false;
}

testing::AssertionResult Pipeline::finish() {
    if (source_)
        send(gst_event_new_eos());
    else
        set_state(GST_STATE_PLAYING);
    if (!wait_for_message(GST_MESSAGE_EOS | GST_MESSAGE_ERROR))
        return testing::AssertionFailure() << "the stream does not end";
    if (const auto errors = messages(GST_MESSAGE_ERROR); !errors.empty())
        return testing::AssertionFailure() << text_of_error(errors[0].get());
    return testing::AssertionSuccess();
}

Frame Pipeline::run(const Scene& scene, MiniRef<GstBuffer> buffer) {
    EXPECT_EQ(push(scene, std::move(buffer)), GST_FLOW_OK);
    EXPECT_TRUE(finish());
    return frames().at(0);
}

Frame Pipeline::pass(const Scene& scene, MiniRef<GstBuffer> buffer) {
    EXPECT_EQ(push(scene, std::move(buffer)), GST_FLOW_OK);
    Frame passed;
    const bool has_passed = record_.wait_until([&](const Record& record) {
        if (const auto out = record.frames.find("out"); out != record.frames.end())
            passed = out->second.back();
        return passed.buffer && passed.buffer->offset + 1 == static_cast<guint64>(pushed_);
    });
    if (!has_passed)
        throw std::runtime_error("The frame does not arrive.");
    return passed;
}

Frame Pipeline::push_until_inferred(const Scene& scene) {
    for (int tries = 0; tries < 1000; ++tries) {
        if (Frame frame = pass(scene); frame.results().inferred())
            return frame;
        std::this_thread::sleep_for(std::chrono::milliseconds(tries / 20));
    }
    throw std::runtime_error("No frame has results.");
}

std::pair<GstClockTime, GstClockTime> Pipeline::latency() const {
    const MiniRef<GstQuery> query(gst_query_new_latency());
    EXPECT_TRUE(gst_pad_peer_query(pad("out", "sink"), query.get()));
    std::pair<GstClockTime, GstClockTime> range;
    gst_query_parse_latency(query.get(), nullptr, &range.first, &range.second);
    return range;
}

bool Pipeline::wait_for_frames(int count) const {
    return record_.wait_until([&](const Record& record) { return record.frame_count >= count; });
}

bool Pipeline::wait_for_message(int types) const {
    return record_.wait_until([&](const Record& record) {
        return std::any_of(record.messages.begin(), record.messages.end(),
                           [&](const Message& message) { return message->type & types; });
    });
}

std::vector<Frame> Pipeline::frames(const std::string& sink) const {
    return record_.get().frames[sink];
}

std::vector<std::string> Pipeline::arrivals() const {
    return record_.get().arrivals;
}

std::vector<Pipeline::Message> Pipeline::messages(int types) const {
    std::vector<Message> chosen;
    for (const Message& message : record_.get().messages) {
        if (message->type & types)
            chosen.push_back(message);
    }
    return chosen;
}

std::string Pipeline::only_error() {
    if (!source_)
        set_state(GST_STATE_PLAYING);
    wait_for_message(GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
    set_state(GST_STATE_NULL);
    std::vector<std::string> texts;
    for (const Message& message : messages(GST_MESSAGE_ERROR)) {
        // Upstream elements add that the stream has stopped.
        const GstStructure* details = nullptr;
        gst_message_parse_error_details(message.get(), &details);
        if (texts.empty() || !details || !gst_structure_has_field(details, "flow-return"))
            texts.push_back(text_of_error(message.get()));
    }
    EXPECT_EQ(texts.size(), 1U) << join(texts, "\n");
    return join(texts, "\n");
}

} // namespace npu::test
