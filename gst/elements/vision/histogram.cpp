// npuhistogram counts levels, and tells when the camera is covered, blinded or frozen.
//
//   v4l2src ! npuhistogram bins=32 ! npupublish location=- ! fakesink

#include "base/filter.h"
#include "base/frame_stamp.h"
#include "base/properties.h"
#include "meta/meta.h"
#include "results/event_log.h"
#include "vision/camera_watch.h"

namespace npu::gst {

namespace {

constexpr int kHourMs = 3'600'000;

struct HistogramSettings {
    bool per_channel = false;
    int bins = 256;
    int alarm_delay_ms = 2000;
    int freeze_delay_ms = 5000;
};

class HistogramFilter : public Filter {
public:
    using Filter::Filter;

    PropertyValues<HistogramSettings> settings;

private:
    void start() override { log_ = std::make_shared<EventLog>(); }

    void stop() override {
        copy_ = {};
        watch_ = {};
    }

    MiniRef<GstBuffer> process(MiniRef<GstBuffer> frame) override {
        const Rect visible = visible_rect(info(), frame.get());
        timeline_.advance(stamp_of(info(), frame.get(), visible));
        Results found = survey(MappedFrame(info(), frame.get(), GST_MAP_READ).image(), visible);
        log_->record(found, visible.size());
        frame = make_writable(std::move(frame));
        add_results(frame.get(), std::move(found), visible);
        return frame;
    }

    Results survey(const Image& frame, const Rect& visible) {
        using std::chrono::milliseconds;
        const auto wanted = settings.snapshot();
        const Samples luma = luma_of(frame, visible, copy_);
        const LevelCounts counts = count_levels(luma);
        Results found;
        if (auto event = watch_.observe(
                luma, counts, timeline_.now(),
                {milliseconds(wanted->alarm_delay_ms), milliseconds(wanted->freeze_delay_ms)}))
            found.events.push_back(std::move(*event));
        if (wanted->per_channel)
            found.histograms = color_histograms(frame, visible, wanted->bins, copy_);
        else
            found.histograms.push_back(to_histogram("y", counts, wanted->bins));
        return found;
    }

    Timeline timeline_;
    PackedCopy copy_;
    CameraWatch watch_;
    std::shared_ptr<EventLog> log_;
};

const ElementType& histogram_type() {
    using S = HistogramSettings;
    const Properties<HistogramFilter> add(kAtOnce);
    static const ElementType type{
        "npuhistogram",
        "GstNpuHistogram",
        "NPU histogram",
        "Filter/Analyzer/Video",
        "Counts levels, and tells of a covered, blinded or frozen camera",
        supported_video_caps,
        Filter::parent_type(),
        Filter::init_class,
        create<HistogramFilter>,
        {
            add.flag("per-channel", &S::per_channel,
                     "Whether to count red, green and blue instead of luma"),
            add.integer("bins", &S::bins, 1, 256, "How many bins the 256 levels are divided into"),
            add.integer(
                "alarm-delay", &S::alarm_delay_ms, -1, kHourMs,
                "Milliseconds until a covered or blinded camera raises an event (-1: never)"),
            add.integer("freeze-delay", &S::freeze_delay_ms, -1, kHourMs,
                        "Milliseconds until an unchanging picture raises an event (-1: never)"),
        }};
    return type;
}

const Listed kListed(histogram_type);

} // namespace

} // namespace npu::gst
