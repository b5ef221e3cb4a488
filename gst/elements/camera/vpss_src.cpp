// npuvpsssrc takes a camera's frames from a VPSS channel of a Sophgo or HiSilicon chip.
//
//   npuvpsssrc group=0 channel=1 ! npudetect model=yolov8n.cvimodel ! npupublish ! fakesink

#include <algorithm>

#include <gst/base/gstpushsrc.h>

#include "base/frame_copier.h"
#include "base/properties.h"
#include "boards/vpss.h"
#include "npu/error.h"

namespace npu::gst {

namespace {

using camera::VpssFrame;

/// The latency is the first frame's delay and this much, which is a frame at 25 a second.
constexpr GstClockTime kJitter = 40 * GST_MSECOND;
/// A running time that falls by more has started again, as after a seek in another branch.
constexpr GstClockTimeDiff kRestart = GST_SECOND;

struct VpssSettings {
    int group = 0;
    int channel = 0;
    int timeout_ms = 2000;
};

GstBaseSrcClass* parent_class() {
    return static_cast<GstBaseSrcClass*>(g_type_class_peek(GST_TYPE_PUSH_SRC));
}

GstVideoInfo info_for(const Image& image) {
    GstVideoInfo info;
    gst_video_info_init(&info);
    gst_video_info_set_format(&info, gst_video_format_from_string(info_of(image.format).name),
                              image.size.width, image.size.height);
    if (GST_VIDEO_INFO_IS_YUV(&info)) {
        gst_video_colorimetry_from_string(&info.colorimetry,
                                          image.colorimetry.kr == kBt601.kr ? "bt601" : "bt709");
        if (image.colorimetry.full_range)
            info.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
    }
    return info;
}

/// A channel knows no frame rate and may be wrong about colour, so a caps filter can state them.
MiniRef<GstCaps> offer_for(GstVideoInfo info) {
    MiniRef<GstCaps> caps(gst_video_info_to_caps(&info));
    gst_caps_set_simple(caps.get(), "framerate", GST_TYPE_FRACTION_RANGE, 0, 1, G_MAXINT, 1,
                        nullptr);
    GstStructure* any_colour = gst_structure_copy(gst_caps_get_structure(caps.get(), 0));
    gst_structure_remove_field(any_colour, "colorimetry");
    gst_caps_append_structure(caps.get(), any_colour);
    return caps;
}

MiniRef<GstBuffer> wrap(const std::shared_ptr<const VpssFrame>& frame, const GstVideoInfo& info) {
    using Share = std::shared_ptr<const VpssFrame>;
    MiniRef<GstBuffer> buffer(gst_buffer_new_wrapped_full(
        GST_MEMORY_FLAG_READONLY, frame->memory, frame->memory_size, 0, frame->memory_size,
        new Share(frame), [](gpointer share) { delete static_cast<Share*>(share); }));
    gsize offsets[GST_VIDEO_MAX_PLANES]{};
    gint strides[GST_VIDEO_MAX_PLANES]{};
    for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES(&info); ++plane) {
        offsets[plane] = frame->image.planes[plane].data - frame->memory;
        strides[plane] = frame->image.planes[plane].stride;
    }
    gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE,
                                   GST_VIDEO_INFO_FORMAT(&info), info.width, info.height,
                                   GST_VIDEO_INFO_N_PLANES(&info), offsets, strides);
    return buffer;
}

/// Whether an element that ignores video meta would read the buffer correctly.
bool has_default_layout(GstBuffer* buffer, const GstVideoInfo& info) {
    const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
    return std::equal(meta->offset, meta->offset + meta->n_planes, info.offset) &&
           std::equal(meta->stride, meta->stride + meta->n_planes, info.stride) &&
           gst_buffer_get_size(buffer) == info.size;
}

class VpssSource : public Element {
public:
    explicit VpssSource(GstElement* element) : Element(element) {
        gst_base_src_set_live(base(), TRUE);
        gst_base_src_set_format(base(), GST_FORMAT_TIME);
    }

    static void init_class(GstElementClass* element_class);

    PropertyValues<VpssSettings> settings;

private:
    GstBaseSrc* base() const { return GST_BASE_SRC(element()); }

    /// Only a frame proves that the channel runs, and it tells the caps as well.
    void open() {
        const auto chosen = settings.snapshot();
        const camera::VpssChannel channel(chosen->group, chosen->channel,
                                          std::chrono::milliseconds(chosen->timeout_ms));
        offer(info_for(channel.take([] { return false; })->image));
        channel_ = channel;
        delay_us_ = -1;
        earliest_ = 0;
    }

    void close() {
        channel_.reset();
        copier_ = {};
        offered_.change([](auto& offered) { offered.reset(); });
    }

    void offer(const GstVideoInfo& info) {
        offered_.change([&](auto& offered) { offered = info; });
    }

    MiniRef<GstCaps> caps(GstCaps* filter) const {
        const auto offered = offered_.snapshot();
        auto all = *offered ? offer_for(**offered) : supported_video_caps();
        if (filter)
            all.reset(gst_caps_intersect_full(filter, all.get(), GST_CAPS_INTERSECT_FIRST));
        return all;
    }

    void expect_a_taker() const {
        const MiniRef<GstCaps> taken(gst_pad_peer_query_caps(base()->srcpad, caps(nullptr).get()));
        const GstVideoInfo info = **offered_.snapshot();
        if (gst_caps_is_empty(taken.get()))
            throw Error(Error::Kind::Settings, "The VPSS channel gives ",
                        GST_VIDEO_INFO_NAME(&info), " at ", Size{info.width, info.height},
                        ", which the next element does not take. Change the channel where the ",
                        "board sets it up, or put videoconvert ! videoscale after npuvpsssrc.");
    }

    /// Nothing if that would turn time back, as for a frame that the channel queued before the
    /// start or in a pause.
    std::optional<GstClockTime> stamp_for(const VpssFrame& frame) {
        const Ref<GstClock> clock(gst_element_get_clock(element()));
        if (!clock)
            return GST_CLOCK_TIME_NONE;
        const GstClockTimeDiff now =
            GST_CLOCK_DIFF(gst_element_get_base_time(element()), gst_clock_get_time(clock.get()));
        if (now < earliest_ - kRestart)
            earliest_ = 0;
        const GstClockTimeDiff time = now - std::chrono::nanoseconds(frame.age).count();
        if (time < earliest_)
            return std::nullopt;
        earliest_ = time + 1;
        return time;
    }

    /// Null when the source is being stopped.
    MiniRef<GstBuffer> next_buffer() {
        while (const auto frame = channel_->take([this] { return unlocked_.load(); })) {
            if (const auto time = stamp_for(*frame)) {
                note_delay(frame->age);
                auto buffer = buffer_for(frame);
                GST_BUFFER_PTS(buffer.get()) = *time;
                return buffer;
            }
        }
        return nullptr;
    }

    MiniRef<GstBuffer> buffer_for(const std::shared_ptr<const VpssFrame>& frame) {
        const GstVideoInfo info = info_for(frame->image);
        if (!gst_video_info_is_equal(&info, &offered_.snapshot()->value())) {
            offer(info);
            expect_a_taker();
            parent_class()->negotiate(base());
            // The base class asks about allocation before the next frame; this one is copied.
            takes_strides_ = false;
            gst_pad_mark_reconfigure(base()->srcpad);
        }
        auto buffer = wrap(frame, info);
        if (takes_strides_ || has_default_layout(buffer.get(), info))
            return buffer;
        return copier_.copy(info, buffer.get());
    }

    void note_delay(std::chrono::microseconds age) {
        if (delay_us_ >= 0)
            return;
        delay_us_ = age.count();
        gst_element_post_message(element(), gst_message_new_latency(GST_OBJECT(element())));
    }

    GstClockTime latency() const { return kJitter + std::max(0, delay_us_.load()) * GST_USECOND; }

    std::optional<camera::VpssChannel> channel_;
    PropertyValues<std::optional<GstVideoInfo>> offered_;
    FrameCopier copier_;
    bool takes_strides_ = false;
    GstClockTimeDiff earliest_ = 0; ///< For the next frame's running time.
    std::atomic<bool> pausing_{false};
    std::atomic<bool> unlocked_{false};
    std::atomic<int> delay_us_{-1}; ///< Negative until the first frame.
};

void VpssSource::init_class(GstElementClass* element_class) {
    // Not in start(), after whose failure the base class posts a second error that names no cause.
    element_class->change_state = [](GstElement* element, GstStateChange change) {
        auto& self = of<VpssSource>(element);
        if (change == GST_STATE_CHANGE_READY_TO_PAUSED) {
            self.recover();
            if (!self.attempt([&] { self.open(); }))
                return GST_STATE_CHANGE_FAILURE;
        }
        self.pausing_ = change == GST_STATE_CHANGE_PLAYING_TO_PAUSED;
        const auto result = GST_ELEMENT_CLASS(parent_class())->change_state(element, change);
        self.pausing_ = false;
        return result;
    };

    auto* klass = GST_BASE_SRC_CLASS(element_class);
    klass->stop = [](GstBaseSrc* base) -> gboolean {
        of<VpssSource>(base).close();
        return TRUE;
    };
    klass->unlock = [](GstBaseSrc* base) -> gboolean {
        // 1.28 unlocks for a pause too, and stops for good if it plays before the wait has ended.
        if (auto& self = of<VpssSource>(base); !self.pausing_)
            self.unlocked_ = true;
        return TRUE;
    };
    klass->unlock_stop = [](GstBaseSrc* base) -> gboolean {
        // After a flush, the running time may start again.
        if (auto& self = of<VpssSource>(base); self.unlocked_.exchange(false))
            self.earliest_ = 0;
        return TRUE;
    };
    klass->get_caps = [](GstBaseSrc* base, GstCaps* filter) {
        return of<VpssSource>(base).caps(filter).release();
    };
    klass->negotiate = [](GstBaseSrc* base) -> gboolean {
        auto& self = of<VpssSource>(base);
        return self.attempt([&] { self.expect_a_taker(); }) && parent_class()->negotiate(base);
    };
    klass->decide_allocation = [](GstBaseSrc* base, GstQuery* query) -> gboolean {
        of<VpssSource>(base).takes_strides_ =
            gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
        // The base class would fill a pool that no frame uses.
        while (gst_query_get_n_allocation_pools(query) > 0)
            gst_query_remove_nth_allocation_pool(query, 0);
        return TRUE;
    };
    klass->query = [](GstBaseSrc* base, GstQuery* query) -> gboolean {
        if (GST_QUERY_TYPE(query) != GST_QUERY_LATENCY)
            return parent_class()->query(base, query);
        gst_query_set_latency(query, TRUE, of<VpssSource>(base).latency(), GST_CLOCK_TIME_NONE);
        return TRUE;
    };
    GST_PUSH_SRC_CLASS(element_class)->create = [](GstPushSrc* source, GstBuffer** buffer) {
        auto& self = of<VpssSource>(source);
        if (!self.attempt([&] { *buffer = self.next_buffer().release(); }))
            return GST_FLOW_ERROR;
        return *buffer ? GST_FLOW_OK : GST_FLOW_FLUSHING;
    };
}

const ElementType& vpss_source_type() {
    using S = VpssSettings;
    const Properties<VpssSource> add(kAtStart);
    static const ElementType type{
        "npuvpsssrc",
        "GstNpuVpssSrc",
        "VPSS camera source",
        "Source/Video/Hardware",
        "Takes frames from a VPSS channel of a Sophgo or HiSilicon chip",
        supported_video_caps,
        GST_TYPE_PUSH_SRC,
        VpssSource::init_class,
        create<VpssSource>,
        {
            add.integer("group", &S::group, 0, 255, "The VPSS group"),
            add.integer("channel", &S::channel, 0, 255, "The channel in that group"),
            add.integer("frame-timeout", &S::timeout_ms, 1, 600'000,
                        "Milliseconds without a frame that count as an error"),
        }};
    return type;
}

const Listed kListed(vpss_source_type);

} // namespace

} // namespace npu::gst
