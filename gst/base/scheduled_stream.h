#pragma once

#include "base/element.h"
#include "base/lateness.h"
#include "base/scene_watch.h"
#include "base/video.h"
#include "infer/latency_estimate.h"
#include "infer/scheduler.h"

namespace npu::gst {

/// Carries a stream through a Scheduler, from a sink pad's callbacks to a source pad's task.
class ScheduledStream {
public:
    ScheduledStream(Element& owner, GstPad* sink_pad, GstPad* src_pad,
                    std::shared_ptr<Dispatcher> model, Scheduler::Options options, bool heeds_qos);

    std::shared_ptr<Lane> lane() const { return scheduler_.lane(); }
    /// For the thread that calls chain(). The next frame goes to this model.
    void use(std::shared_ptr<Dispatcher> model);

    bool start_task();
    /// For good: a new stream needs a new object.
    bool stop_task();

    GstFlowReturn chain(MiniRef<GstBuffer> frame, const Turn& upright);
    GstFlowReturn send_event(MiniRef<GstEvent> event);
    void observe_upstream_event(GstEvent* event);
    bool send_serialized_query(GstQuery* query);
    /// Adds to an answered latency query.
    void add_latency(GstQuery* query);

private:
    GstDebugCategory* category() const { return owner_.category(); }
    void push_next();
    void push_frame(Scheduler::Item item);
    void pause_task();
    GstFlowReturn flush(MiniRef<GstEvent> flush_stop);
    GstFlowReturn finish(MiniRef<GstEvent> eos);

    Element& owner_;
    GstPad* sink_pad_;
    GstPad* src_pad_;
    Scheduler scheduler_;
    bool heeds_qos_;
    Lateness lateness_;
    SceneWatch scenes_;
    GstVideoInfo info_{}; ///< Of the frames that enter.

    std::mutex restart_mutex_; ///< Keeps a flush from reviving a task that is being stopped.
    bool stopped_ = false;

    std::atomic<GstFlowReturn> flow_{GST_FLOW_OK}; ///< Of the latest push.
    GstFlowReturn reported_flow_ = GST_FLOW_OK;
    LatencyEstimate latency_;
    std::atomic<bool> is_live_{false};
};

} // namespace npu::gst
