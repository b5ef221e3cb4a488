#include "app/outlet.h"

namespace npu::app {

Outlet::Outlet(Player& player, GstElement* element)
    : player_(player), element_(element), pad_(gst_element_get_static_pad(element, "src")) {
    if (!pad_)
        pad_.reset(gst_element_get_static_pad(element, "sink"));
    if (!pad_)
        throw Error(Error::Kind::Settings, "No frames can be taken from ", GST_OBJECT_NAME(element),
                    ", which has no fixed pad. Name its neighbour.");
}

void Outlet::add(std::function<void(const Frame&)> callback) {
    callbacks_.push_back(std::move(callback));
}

void Outlet::connect(size_t default_limit) {
    if (factory_of(element_) == "appsink")
        connect_to_appsink(default_limit);
    else
        connect_to_pad();
}

void Outlet::connect_to_appsink(size_t default_limit) {
    guint max_buffers = 0;
    gboolean drop = FALSE;
    g_object_get(element_, "max-buffers", &max_buffers, "drop", &drop, nullptr);
    limit_ = max_buffers > 0 ? max_buffers : default_limit;
    drops_ = drop;

    const auto take_sample = +[](GstElement* appsink, Outlet* self) {
        GstSample* pulled = nullptr;
        g_signal_emit_by_name(appsink, "try-pull-sample", GstClockTime{0}, &pulled);
        if (const MiniRef<GstSample> sample{pulled})
            self->receive(gst_sample_get_buffer(pulled), gst_sample_get_caps(pulled));
        return GST_FLOW_OK;
    };
    const auto note_end = +[](GstElement*, Outlet* self) {
        const auto lock = self->player_.lock();
        self->has_ended_ = true;
        self->player_.notify();
    };
    g_object_set(element_, "emit-signals", TRUE, "wait-on-eos", FALSE, nullptr);
    g_signal_connect(element_, "new-sample", G_CALLBACK(take_sample), this);
    g_signal_connect(element_, "eos", G_CALLBACK(note_end), this);
}

void Outlet::connect_to_pad() {
    const auto take_buffer = [](GstPad* probed, GstPadProbeInfo* info, gpointer self) {
        const MiniRef<GstCaps> caps(gst_pad_get_current_caps(probed));
        static_cast<Outlet*>(self)->receive(GST_PAD_PROBE_INFO_BUFFER(info), caps.get());
        return GST_PAD_PROBE_OK;
    };
    gst_pad_add_probe(pad_.get(), GST_PAD_PROBE_TYPE_BUFFER, take_buffer, this, nullptr);
}

void Outlet::receive(GstBuffer* buffer, GstCaps* caps) {
    player_.call_back([&] {
        const Frame frame(buffer, caps);
        for (const auto& callback : callbacks_) {
            if (!player_.is_closing())
                callback(frame);
        }
        if (callbacks_.empty())
            keep(frame);
    });
}

void Outlet::keep(const Frame& frame) {
    auto lock = player_.lock();
    const auto has_room = [&] { return limit_ == 0 || frames_.size() < limit_; };
    if (drops_ && !has_room())
        frames_.pop_front();
    player_.wait_until(lock, has_room);
    frames_.push_back(frame);
    player_.notify();
}

std::optional<Frame> Outlet::pull(Timeout timeout) {
    if (!callbacks_.empty())
        throw Error(Error::Kind::Settings, "The frames of ", GST_OBJECT_NAME(element_),
                    " go to a callback. Use either on_frame() or pull().");
    auto lock = player_.lock();
    const auto has_news = [&] { return !frames_.empty() || has_ended_; };
    player_.wait_until(lock, has_news, timeout);
    player_.throw_failure();
    if (frames_.empty() || player_.is_stopping())
        return std::nullopt;
    Frame frame = frames_.front();
    frames_.pop_front();
    player_.notify();
    return frame;
}

} // namespace npu::app
