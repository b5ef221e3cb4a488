// npumotion lets the models after it rest while the picture does not change.
//
//   ... ! npumotion ! npudetect model=yolov8n.onnx ! nputrack ! ...

#include "base/filter.h"
#include "base/frame_stamp.h"
#include "base/properties.h"
#include "meta/meta.h"
#include "vision/motion_watch.h"

namespace npu::gst {

namespace {

using std::chrono::milliseconds;

struct MotionSettings {
    int threshold = 8;
    int hold_time_ms = 500;
    int refresh_ms = 5000;
};

class Motion : public Filter {
public:
    using Filter::Filter;

    PropertyValues<MotionSettings> settings;

private:
    void stop() override { flushed(); }
    void flushed() override { timeline_.cut(); }

    MiniRef<GstBuffer> process(MiniRef<GstBuffer> frame) override {
        const auto chosen = settings.snapshot();
        const Rect visible = visible_rect(info(), frame.get());
        const bool follows = timeline_.advance(stamp_of(info(), frame.get(), visible));
        const StreamTime now = timeline_.now();
        const bool differs = watch_.look(MappedFrame(info(), frame.get(), GST_MAP_READ).image(),
                                         visible, chosen->threshold);
        if (differs || !follows)
            last_motion_ = now;

        const bool is_moving = now - last_motion_ <= milliseconds(chosen->hold_time_ms);
        const bool is_due = now - last_look_ >= milliseconds(chosen->refresh_ms);
        if (is_moving || is_due) {
            ++stillness_.look;
            last_look_ = now;
        }
        if (is_moving)
            stillness_.first_look = stillness_.look;
        // Not with each frame, so that slow movement adds up until it shows.
        if (last_motion_ == now || is_due)
            watch_.remember();
        GST_LOG_OBJECT(element(), "%s", differs ? "Moves" : "Is still");

        frame = make_writable(std::move(frame));
        attach(frame.get(), std::make_shared<const Stillness>(stillness_), visible);
        return frame;
    }

    MotionWatch watch_;
    Timeline timeline_;
    StreamTime last_motion_{};
    StreamTime last_look_{};
    /// From a random start, so that the looks of two cameras differ behind an input-selector.
    Stillness stillness_{uint64_t{g_random_int()} << 32};
};

const ElementType& motion_type() {
    using S = MotionSettings;
    const Properties<Motion> add(kAtOnce);
    static const ElementType type{
        "npumotion",
        "GstNpuMotion",
        "NPU motion gate",
        "Filter/Analyzer/Video",
        "Lets the models after it rest while the picture does not change",
        supported_video_caps,
        Filter::parent_type(),
        Filter::init_class,
        create<Motion>,
        {
            add.integer("threshold", &S::threshold, 1, 255,
                        "The least change of contrast that is motion, in levels of 255"),
            add.integer("hold-time", &S::hold_time_ms, 0, 3'600'000,
                        "Milliseconds for which the models go on after the last motion"),
            add.integer("refresh", &S::refresh_ms, 0, 3'600'000,
                        "Milliseconds after which the models run on a still picture too"),
        }};
    return type;
}

const Listed kListed(motion_type);

} // namespace

} // namespace npu::gst
