#include "clips/camera_stream.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include <gst/video/gstvideodecoder.h>

#include "base/side_chain.h"
#include "clips/surroundings.h"
#include "npu/error.h"

namespace npu::gst {

namespace {

const char* parser_for(GstCaps* caps) {
    const GstStructure* format = gst_caps_get_structure(caps, 0);
    if (gst_structure_has_name(format, "video/x-h264"))
        return "h264parse ! video/x-h264,stream-format=avc,alignment=au";
    if (gst_structure_has_name(format, "video/x-h265"))
        return "h265parse ! video/x-h265,stream-format=hvc1,alignment=au";
    return nullptr;
}

/// What a callback co-owns, since another thread may be inside it while it is removed.
template <typename T>
struct Shared {
    static T& of(gpointer data) { return **static_cast<std::shared_ptr<T>*>(data); }
    static void release(gpointer data) { delete static_cast<std::shared_ptr<T>*>(data); }
};

} // namespace

class CameraStream::Listener {
public:
    Listener(GstElement* decoder, size_t max_bytes)
        : decoder_(decoder), pad_(gst_element_get_static_pad(decoder, "sink")),
          max_bytes_(max_bytes) {}

    static void start(const std::shared_ptr<Listener>& self) {
        const auto hear = [](GstPad*, GstPadProbeInfo* info, gpointer data) {
            Shared<Listener>::of(data).hear(GST_PAD_PROBE_INFO_BUFFER(info));
            return GST_PAD_PROBE_OK;
        };
        self->probe_ = gst_pad_add_probe(self->pad_.get(), GST_PAD_PROBE_TYPE_BUFFER, hear,
                                         new std::shared_ptr(self), Shared<Listener>::release);
    }

    void stop() { gst_pad_remove_probe(pad_.get(), probe_); }

    bool has_heard(GstElement* decoder) {
        const std::lock_guard lock(mutex_);
        return decoder == decoder_ && is_usable_;
    }

    std::vector<MiniRef<GstSample>> take_until(GstClockTime time) {
        const std::lock_guard lock(mutex_);
        const auto last = std::find_if(heard_.rbegin(), heard_.rend(), [&](const auto& sample) {
            return gst_sample_get_buffer(sample.get())->pts <= time;
        });
        std::vector<MiniRef<GstSample>> taken(std::make_move_iterator(heard_.begin()),
                                              std::make_move_iterator(last.base()));
        heard_.erase(heard_.begin(), last.base());
        for (const auto& sample : taken)
            bytes_ -= gst_buffer_get_size(gst_sample_get_buffer(sample.get()));
        return taken;
    }

private:
    void hear(GstBuffer* buffer) {
        const MiniRef<GstCaps> caps(gst_pad_get_current_caps(pad_.get()));
        const char* parser = caps ? parser_for(caps.get()) : nullptr;
        // A bare stream from a file has no times by which to find an event in it.
        if (!parser || (!parser_ && !GST_BUFFER_PTS_IS_VALID(buffer)))
            return;
        try {
            if (!parser_)
                parser_.emplace(parser, [this](auto sample) { keep(std::move(sample)); });
            parser_->push(MiniRef<GstBuffer>(gst_buffer_ref(buffer)), caps.get());
            const std::lock_guard lock(mutex_);
            is_usable_ = true;
        } catch (const Error&) {
            parser_.reset();
        }
    }

    void keep(MiniRef<GstSample> sample) {
        GstBuffer* buffer = gst_sample_get_buffer(sample.get());
        // A muxer refuses a frame with no time, and the later ones cannot do without it.
        if (!GST_BUFFER_PTS_IS_VALID(buffer))
            buffer->pts = last_time_ + GST_MSECOND;
        last_time_ = buffer->pts;

        const std::lock_guard lock(mutex_);
        if (bytes_ > max_bytes_) {
            heard_.clear();
            bytes_ = 0;
            needs_key_ = true;
        }
        needs_key_ &= GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_DELTA_UNIT);
        if (needs_key_)
            return;
        bytes_ += gst_buffer_get_size(buffer);
        heard_.push_back(std::move(sample));
    }

    const GstElement* const decoder_; ///< Only to be compared.
    const Ref<GstPad> pad_;
    const size_t max_bytes_;
    gulong probe_ = 0;

    std::mutex mutex_;
    std::deque<MiniRef<GstSample>> heard_;
    size_t bytes_ = 0;
    bool needs_key_ = true;
    bool is_usable_ = false;

    // The decoder's thread has these.
    GstClockTime last_time_ = 0;
    std::optional<SideChain> parser_;
};

struct CameraStream::Listeners {
    void consider(GstElement* element) {
        const std::lock_guard lock(mutex);
        if (is_open && GST_IS_VIDEO_DECODER(element))
            Listener::start(all.emplace_back(std::make_shared<Listener>(element, max_bytes)));
    }

    size_t max_bytes = 0;
    std::mutex mutex;
    bool is_open = true;
    std::vector<std::shared_ptr<Listener>> all;
};

CameraStream::CameraStream(GstBin* pipeline, size_t max_bytes)
    : candidates_(std::make_shared<Listeners>()) {
    candidates_->max_bytes = max_bytes;
    g_weak_ref_init(&pipeline_, pipeline);
    if (!pipeline)
        return;
    const auto on_added = +[](GstBin*, GstBin*, GstElement* element, gpointer data) {
        Shared<Listeners>::of(data).consider(element);
    };
    search_ = g_signal_connect_data(
        pipeline, "deep-element-added", G_CALLBACK(on_added), new std::shared_ptr(candidates_),
        [](gpointer data, GClosure*) { Shared<Listeners>::release(data); }, GConnectFlags());
    for (const auto& element : elements_of(pipeline))
        candidates_->consider(element.get());
}

CameraStream::~CameraStream() {
    stop_searching();
    if (chosen_)
        chosen_->stop();
    g_weak_ref_clear(&pipeline_);
}

void CameraStream::stop_searching() {
    if (const Ref<GstBin> pipeline{GST_BIN(g_weak_ref_get(&pipeline_))}; pipeline && search_)
        g_signal_handler_disconnect(pipeline.get(), std::exchange(search_, 0));
    const std::lock_guard lock(candidates_->mutex);
    candidates_->is_open = false;
    for (const auto& listener : std::exchange(candidates_->all, {})) {
        if (listener != chosen_)
            listener->stop();
    }
}

bool CameraStream::choose(GstElement* decoder) {
    {
        const std::lock_guard lock(candidates_->mutex);
        for (const auto& listener : candidates_->all) {
            if (listener->has_heard(decoder))
                chosen_ = listener;
        }
    }
    stop_searching();
    return chosen_ != nullptr;
}

std::vector<MiniRef<GstSample>> CameraStream::take_until(GstClockTime time) {
    return chosen_->take_until(time);
}

} // namespace npu::gst
