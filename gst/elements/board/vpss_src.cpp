// npuvpsssrc gives the frames of a board's camera. It starts the sensor, or takes them from a VPSS
// channel that another program runs.
//
//   npuvpsssrc ! npudetect model=yolov8n.cvimodel ! npupublish ! fakesink

#include <algorithm>

#include <gst/base/gstpushsrc.h>

#include "base/board_memory.h"
#include "base/frame_copier.h"
#include "base/messages.h"
#include "base/properties.h"
#include "elements/board/video_mode.h"
#include "npu/error.h"

namespace npu::gst {

namespace {

/// The latency is the first frame's delay and this much, which is a frame at 25 a second.
constexpr GstClockTime kJitter = 40 * GST_MSECOND;
/// A running time that falls by more has started again, as after a seek in another branch.
constexpr GstClockTimeDiff kRestart = GST_SECOND;

struct VpssSettings {
    int group = -1;
    int channel = -1;
    std::string sensor_file;
    std::string sensor;
    int buffers = board::CameraSettings().buffers;
    int timeout_ms = 2000;
};

GstBaseSrcClass* parent_class() {
    return static_cast<GstBaseSrcClass*>(g_type_class_peek(GST_TYPE_PUSH_SRC));
}

GstVideoInfo info_of_frame(const board::Frame& frame) {
    const board::FrameLayout& layout = frame.layout();
    return info_for({layout.format, layout.picture().size(), 0, 1, layout.colorimetry});
}

/// Another program's channel knows no frame rate and may be wrong about colour, so a caps filter
/// can state them.
MiniRef<GstCaps> offer_for(GstVideoInfo info) {
    MiniRef<GstCaps> caps(gst_video_info_to_caps(&info));
    gst_caps_set_simple(caps.get(), "framerate", GST_TYPE_FRACTION_RANGE, 0, 1, G_MAXINT, 1,
                        nullptr);
    GstStructure* any_colour = gst_structure_copy(gst_caps_get_structure(caps.get(), 0));
    gst_structure_remove_field(any_colour, "colorimetry");
    gst_caps_append_structure(caps.get(), any_colour);
    return caps;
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

    /// What the source can give: a sensor's range, or the frames of another program's channel.
    struct Offer {
        std::optional<board::VideoMode> sensor;
        std::optional<GstVideoInfo> channel;
    };

    void open() {
        const auto chosen = settings.snapshot();
        auto camera = board::find_board().open_camera(
            {chosen->group, chosen->channel, chosen->sensor_file, chosen->sensor, chosen->buffers,
             std::chrono::milliseconds(chosen->timeout_ms), warner_for(element())});
        if (const auto sensor = camera->sensor_mode()) {
            offer({sensor, {}});
        } else {
            // Only a frame proves that the channel runs and can be read, and it tells the caps.
            const auto frame = camera->take([] { return false; });
            frame->bytes();
            offer({{}, info_of_frame(*frame)});
        }
        camera_ = std::move(camera);
        delay_us_ = -1;
        earliest_ = 0;
    }

    void close() {
        camera_.reset();
        copier_ = {};
        offer({});
    }

    void set_mode(const board::VideoMode& mode) {
        camera_->set_mode(mode);
        colors_ = mode.colorimetry;
    }

    void offer(const Offer& next) {
        offered_.change([&](Offer& offered) { offered = next; });
    }

    MiniRef<GstCaps> caps(GstCaps* filter) const {
        const auto offered = offered_.snapshot();
        auto all = offered->sensor    ? caps_within(*offered->sensor)
                   : offered->channel ? offer_for(*offered->channel)
                                      : supported_video_caps();
        if (filter)
            all.reset(gst_caps_intersect_full(filter, all.get(), GST_CAPS_INTERSECT_FIRST));
        return all;
    }

    void expect_a_taker() const {
        const MiniRef<GstCaps> taken(gst_pad_peer_query_caps(base()->srcpad, caps(nullptr).get()));
        if (!gst_caps_is_empty(taken.get()))
            return;
        const auto [sensor, channel] = *offered_.snapshot();
        if (sensor)
            throw Error(Error::Kind::Settings,
                        "The camera gives NV21, NV12, I420, RGB, BGR or GRAY8 ",
                        "in full-range BT.601, with square pixels, at even sizes up to ",
                        sensor->size, " and from 0.1 up to ", sensor->frames,
                        " frames a second, and the next element takes none of that. Change the ",
                        "caps, or put videoconvert ! videoscale ! videorate after npuvpsssrc.");
        throw Error(Error::Kind::Settings, "The VPSS channel gives ",
                    GST_VIDEO_INFO_NAME(&*channel), " at ", Size{channel->width, channel->height},
                    ", which the next element does not take. Change the channel where the ",
                    "board sets it up, or put videoconvert ! videoscale after npuvpsssrc.");
    }

    /// Nothing if that would turn time back, as for a frame that the channel queued before the
    /// start or in a pause.
    std::optional<GstClockTime> stamp_for(const board::Frame& frame) {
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
        while (const auto frame = camera_->take([this] { return unlocked_.load(); })) {
            if (const auto time = stamp_for(*frame)) {
                note_delay(frame->age);
                auto buffer = buffer_for(frame);
                GST_BUFFER_PTS(buffer.get()) = *time;
                return buffer;
            }
        }
        return nullptr;
    }

    MiniRef<GstBuffer> buffer_for(const std::shared_ptr<board::Frame>& frame) {
        const GstVideoInfo info = info_of_frame(*frame);
        if (const auto known = offered_.snapshot()->channel;
            known && !gst_video_info_is_equal(&info, &*known)) {
            offer({{}, info});
            expect_a_taker();
            parent_class()->negotiate(base());
            // The base class asks about allocation before the next frame; this one is copied.
            takes_strides_ = false;
            gst_pad_mark_reconfigure(base()->srcpad);
        }
        frame->overrule(colors_);
        auto buffer = wrap_board_frame(frame);
        if (takes_strides_ || has_default_layout(buffer.get(), info))
            return buffer;
        GST_LOG_OBJECT(element(), "Copies a frame, since the next element takes no padded rows");
        return copier_.copy(info, buffer.get());
    }

    void note_delay(std::chrono::microseconds age) {
        if (delay_us_ >= 0)
            return;
        delay_us_ = age.count();
        gst_element_post_message(element(), gst_message_new_latency(GST_OBJECT(element())));
    }

    GstClockTime latency() const { return kJitter + std::max(0, delay_us_.load()) * GST_USECOND; }

    std::unique_ptr<board::Camera> camera_;
    PropertyValues<Offer> offered_;
    Colorimetry colors_{}; ///< Those of the caps.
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
    klass->fixate = [](GstBaseSrc* base, GstCaps* caps) {
        const auto sensor = of<VpssSource>(base).offered_.snapshot()->sensor;
        return sensor ? fixate_for(*sensor, MiniRef<GstCaps>(caps)).release()
                      : parent_class()->fixate(base, caps);
    };
    klass->set_caps = [](GstBaseSrc* base, GstCaps* caps) -> gboolean {
        auto& self = of<VpssSource>(base);
        return self.attempt([&] { self.set_mode(mode_of(video_info_of(caps))); });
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
        "Gives the camera's frames on a Sophgo or HiSilicon chip",
        supported_video_caps,
        GST_TYPE_PUSH_SRC,
        VpssSource::init_class,
        create<VpssSource>,
        {
            add.integer(
                "group", &S::group, -1, 255,
                "Another program's VPSS group (-1: group 0 if it runs, else start the sensor)"),
            add.integer("channel", &S::channel, -1, 255,
                        "The channel in that group (-1: channel 0)"),
            add.string("sensor-config", &S::sensor_file,
                       "The board's sensor_cfg.ini (unset: where the SDK keeps it)"),
            add.string("sensor", &S::sensor,
                       "An unknown sensor, as DRIVER,WIDTHxHEIGHT,RATE,BAYER"),
            add.integer("buffers", &S::buffers, 3, 32, "How many frames the pipeline can hold"),
            add.integer("frame-timeout", &S::timeout_ms, 1, 600'000,
                        "Milliseconds without a frame that count as an error"),
        }};
    return type;
}

const Listed kListed(vpss_source_type);

} // namespace

} // namespace npu::gst
