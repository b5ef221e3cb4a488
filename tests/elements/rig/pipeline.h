#pragma once

#include <functional>
#include <map>

#include "rig/monitor.h"
#include "rig/scene.h"

namespace npu::test {

/// A launch line, with a record of its bus and of what reaches each fakesink. If the line has no
/// source, the test is its source.
class Pipeline {
public:
    using Probe = std::function<GstPadProbeReturn(GstPadProbeInfo*)>;
    using Message = std::shared_ptr<GstMessage>;

    static constexpr GstClockTime kFrameTime = 40 * GST_MSECOND;
    /// The test answers latency queries as a live source, with this least and twice this most.
    static constexpr GstClockTime kSourceLatency = 10 * GST_MSECOND;

    /// A launch line that does not mention "name=out" is continued with a fakesink of that name.
    explicit Pipeline(const std::string& line);
    ~Pipeline();

    GstElement* bin() const { return bin_.get(); }
    GstElement* element(const char* name) const;
    GstPad* pad(const char* element_name, const char* name) const;
    GstPad* source() const { return source_.get(); }
    void probe(GstPad* pad, int type, Probe probe);
    /// Lets frames return to their pools, and records only their count, errors and the end.
    void forget_frames() { keeps_frames_ = false; }

    bool set_state(GstState state);
    /// Starts the pipeline and the stream, and sends the scene's caps, where these are due.
    void announce(const Scene& scene);
    /// Numbers the frames in their offsets.
    GstFlowReturn push(const Scene& scene, MiniRef<GstBuffer> buffer = nullptr);
    void push_numbered(int count);
    bool send(GstEvent* event);
    void flush();
    /// Plays to the end, and is false after an error.
    testing::AssertionResult finish();
    /// Takes one frame through the whole pipeline.
    Frame run(const Scene& scene, MiniRef<GstBuffer> buffer = nullptr);
    /// Takes one more frame to "out", and leaves the stream open.
    Frame pass(const Scene& scene, MiniRef<GstBuffer> buffer = nullptr);
    /// For a live model. Gives the first of these frames that carries its results.
    Frame push_until_inferred(const Scene& scene);

    /// The least and the most, as "out" is told.
    std::pair<GstClockTime, GstClockTime> latency() const;

    bool wait_for_frames(int count) const;
    bool wait_for_message(int types) const;
    std::vector<Frame> frames(const std::string& sink = "out") const;
    /// The names of the serialised events that reached "out", and "frame" for each frame.
    std::vector<std::string> arrivals() const;
    std::vector<Message> messages(int types) const;
    /// Waits for an error and stops. Gives "element: text", and fails the test if another follows
    /// that has a cause of its own.
    std::string only_error();

private:
    struct Record {
        std::map<std::string, std::vector<Frame>> frames;
        int frame_count = 0;
        std::vector<std::string> arrivals;
        std::vector<Message> messages;
    };

    void watch_bus();
    void watch_sink(GstElement* sink);
    void become_source_of(GstPad* input);

    Monitor<Record> record_;
    bool keeps_frames_ = true;
    Ref<GstElement> bin_;
    Ref<GstPad> source_;
    MiniRef<GstCaps> caps_;
    bool has_segment_ = false;
    int pushed_ = 0;
};

} // namespace npu::test
