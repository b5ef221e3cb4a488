#include "base/scheduled_stream.h"

#include "base/frame_source.h"
#include "meta/meta.h"

namespace npu::gst {

namespace {

template <typename T>
Scheduler::Payload to_payload(MiniRef<T> object) {
    return {object.release(), unref_mini_object};
}

/// Upstream's pool must have room for the frames that wait here, or a camera starves.
void declare_held_frames(GstQuery* query, guint held) {
    GstCaps* caps = nullptr;
    GstVideoInfo info;
    gst_query_parse_allocation(query, &caps, nullptr);
    if (gst_query_get_n_allocation_pools(query) == 0 && caps && gst_caps_is_fixed(caps) &&
        gst_video_info_from_caps(&info, caps))
        gst_query_add_allocation_pool(query, nullptr, info.size, 0, 0);

    for (guint index = 0; index < gst_query_get_n_allocation_pools(query); ++index) {
        GstBufferPool* pool = nullptr;
        guint size = 0;
        guint least = 0;
        guint most = 0;
        gst_query_parse_nth_allocation_pool(query, index, &pool, &size, &least, &most);
        const Ref<GstBufferPool> owned(pool);
        least += held;
        gst_query_set_nth_allocation_pool(query, index, pool, size, least,
                                          most == 0 ? 0 : std::max(most, least));
    }
}

/// Caps and tags outlast a flush, and upstream does not send again those that were lost in it.
void copy_sticky_events(GstPad* from, GstPad* to) {
    const auto store = [](GstPad*, GstEvent** event, gpointer pad) -> gboolean {
        gst_pad_store_sticky_event(static_cast<GstPad*>(pad), *event);
        return TRUE;
    };
    gst_pad_sticky_events_foreach(from, store, to);
}

std::shared_ptr<const Job> expect_job(GstBuffer* frame) {
    const auto* job = Attachment<Job>::find(frame);
    if (!job)
        throw Error(Error::Kind::Settings, "Frames arrive without a picture for the model. ",
                    "Put npupreprocess right before npuinfer.");
    // A frame has room for one model's outputs.
    expect_no_outputs(frame);
    return job->payload;
}

/// Only this refusal tells upstream that nothing is wrong with its event.
GstFlowReturn flushing_unless(bool accepted) {
    return accepted ? GST_FLOW_OK : GST_FLOW_FLUSHING;
}

} // namespace

ScheduledStream::ScheduledStream(Element& owner, GstPad* sink_pad, GstPad* src_pad,
                                 std::shared_ptr<Dispatcher> model, Scheduler::Options options,
                                 bool heeds_qos)
    : owner_(owner), sink_pad_(sink_pad), src_pad_(src_pad),
      scheduler_(std::move(model), std::move(options)), heeds_qos_(heeds_qos) {}

void ScheduledStream::use(std::shared_ptr<Dispatcher> model) {
    const int declared = scheduler_.capacity();
    scheduler_.use(std::move(model));
    if (scheduler_.capacity() > declared)
        gst_pad_push_event(sink_pad_, gst_event_new_reconfigure());
}

bool ScheduledStream::start_task() {
    return gst_pad_start_task(
        src_pad_, [](gpointer self) { static_cast<ScheduledStream*>(self)->push_next(); }, this,
        nullptr);
}

bool ScheduledStream::stop_task() {
    {
        const std::lock_guard lock(restart_mutex_);
        stopped_ = true;
    }
    scheduler_.interrupt();
    return gst_pad_stop_task(src_pad_);
}

void ScheduledStream::pause_task() {
    scheduler_.interrupt();
    gst_pad_pause_task(src_pad_);
}

GstFlowReturn ScheduledStream::chain(MiniRef<GstBuffer> frame, const Turn& upright) {
    GST_LOG_OBJECT(owner_.element(), "Frame at %" GST_TIME_FORMAT " arrives",
                   GST_TIME_ARGS(frame->pts));
    bool accepted = false;
    owner_.attempt([&] {
        const auto job = expect_job(frame.get());
        FrameSource source(info_, frame.get(), upright);
        const Picture& picture = source.picture();
        const bool needs_objects = job->settings().regions.source == RegionSource::Objects;
        const auto* stillness = Attachment<Stillness>::find(frame.get());
        const auto hand_over = [&] {
            source.unmap();
            return to_payload(std::move(frame));
        };
        accepted = scheduler_.push(
            {*job, picture, needs_objects ? results_in(frame.get(), picture.visible) : nullptr,
             GST_BUFFER_PTS_IS_VALID(frame.get()) ? std::optional(frame->pts) : std::nullopt,
             lateness_.is_late(frame.get()), hand_over,
             [&] { return retain_picture(info_, frame.get(), upright); },
             stillness ? *stillness->payload : Stillness()});
    });
    if (owner_.has_failed())
        return GST_FLOW_ERROR;
    return reported_flow_ = accepted ? flow_.load() : GST_FLOW_FLUSHING;
}

void ScheduledStream::push_next() {
    auto item = scheduler_.pop();
    if (!item)
        gst_pad_pause_task(src_pad_);
    else if (GST_IS_EVENT(item->payload.get()))
        gst_pad_push_event(src_pad_, GST_EVENT(item->payload.release()));
    else if (flow_ != GST_FLOW_ERROR && !owner_.attempt([&] { push_frame(std::move(*item)); }))
        flow_ = GST_FLOW_ERROR;
}

void ScheduledStream::push_frame(Scheduler::Item item) {
    if (item.failure)
        std::rethrow_exception(item.failure);
    if (item.latency && latency_.update(*item.latency, Scheduler::Clock::now()) && is_live_)
        gst_element_post_message(owner_.element(),
                                 gst_message_new_latency(GST_OBJECT(owner_.element())));

    GstBuffer* frame = gst_buffer_make_writable(GST_BUFFER(item.payload.release()));
    Attachment<Job>::remove_from(frame);
    // Outputs that come late may be of a frame of another size.
    const Size seen = item.outputs->source.size;
    Attachment<FrameOutputs>{std::move(item.outputs), seen, to_box(item.visible)}.attach_to(frame);
    GST_LOG_OBJECT(owner_.element(), "Frame at %" GST_TIME_FORMAT " leaves",
                   GST_TIME_ARGS(frame->pts));
    flow_ = gst_pad_push(src_pad_, frame);
    if (flow_ != GST_FLOW_OK)
        GST_DEBUG_OBJECT(owner_.element(), "Downstream answers %s", gst_flow_get_name(flow_));
}

void ScheduledStream::observe_upstream_event(GstEvent* event) {
    if (heeds_qos_)
        lateness_.observe(event);
}

GstFlowReturn ScheduledStream::send_event(MiniRef<GstEvent> event) {
    GST_DEBUG_OBJECT(owner_.element(), "Event %s", GST_EVENT_TYPE_NAME(event.get()));
    lateness_.observe(event.get());
    switch (GST_EVENT_TYPE(event.get())) {
    case GST_EVENT_FLUSH_START: {
        // Downstream first, in case the task is blocked there.
        const bool sent = gst_pad_push_event(src_pad_, event.release());
        pause_task();
        return flushing_unless(sent);
    }
    case GST_EVENT_FLUSH_STOP:
        return flush(std::move(event));
    case GST_EVENT_EOS:
        return finish(std::move(event));
    case GST_EVENT_STREAM_START:
    case GST_EVENT_SEGMENT:
        // Downstream's "enough" held for the old segment only.
        scheduler_.drain();
        if (flow_ == GST_FLOW_EOS)
            flow_ = GST_FLOW_OK;
        if (scenes_.changes_scene(event.get()))
            scheduler_.cut();
        break;
    case GST_EVENT_CAPS: {
        GstCaps* caps = nullptr;
        gst_event_parse_caps(event.get(), &caps);
        owner_.attempt([&] { info_ = video_info_of(caps); });
        scheduler_.run_partial_batch();
        break;
    }
    default:
        break;
    }
    if (GST_EVENT_IS_SERIALIZED(event.get()))
        return flushing_unless(scheduler_.push(to_payload(std::move(event))));
    return flushing_unless(gst_pad_push_event(src_pad_, event.release()));
}

GstFlowReturn ScheduledStream::flush(MiniRef<GstEvent> flush_stop) {
    pause_task();
    const bool sent = gst_pad_push_event(src_pad_, flush_stop.release());
    copy_sticky_events(sink_pad_, src_pad_);

    const std::lock_guard lock(restart_mutex_);
    if (stopped_)
        return GST_FLOW_FLUSHING;
    scheduler_.reset();
    flow_ = reported_flow_ = GST_FLOW_OK;
    owner_.recover();
    // Caps that came after an error have not been read.
    if (const MiniRef<GstCaps> caps{gst_pad_get_current_caps(sink_pad_)})
        owner_.attempt([&] { info_ = video_info_of(caps.get()); });
    return flushing_unless(start_task() && sent);
}

GstFlowReturn ScheduledStream::finish(MiniRef<GstEvent> eos) {
    // A stream that failed has not ended, and no element downstream should act as if it had.
    if (!scheduler_.drain() || flow_ == GST_FLOW_FLUSHING || owner_.has_failed())
        return GST_FLOW_FLUSHING;
    // No later frame can carry a failure of the last pushes upstream.
    const GstFlowReturn flow = flow_;
    if ((flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED) && flow != reported_flow_)
        GST_ELEMENT_FLOW_ERROR(owner_.element(), flow);
    return flushing_unless(gst_pad_push_event(src_pad_, eos.release()));
}

bool ScheduledStream::send_serialized_query(GstQuery* query) {
    if (!scheduler_.drain())
        return false;
    const bool answered = gst_pad_peer_query(src_pad_, query);
    if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION)
        return answered;
    // One more is on its way downstream.
    declare_held_frames(query, scheduler_.capacity() + 1);
    return true;
}

void ScheduledStream::add_latency(GstQuery* query) {
    gboolean live = FALSE;
    GstClockTime least = 0;
    GstClockTime most = 0;
    gst_query_parse_latency(query, &live, &least, &most);
    is_live_ = live;
    const GstClockTime own = std::chrono::nanoseconds(latency_.announced()).count();
    gst_query_set_latency(query, live, least + own,
                          GST_CLOCK_TIME_IS_VALID(most) ? most + own : most);
}

} // namespace npu::gst
