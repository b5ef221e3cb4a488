// nputrack gives each object an id that lasts from frame to frame, and predicts where the objects
// are in frames that the model did not see.
//
//   ... ! npudetect model=yolov8n.onnx live=true ! nputrack ! npuoverlay ! ...

#include "base/properties.h"
#include "base/tracker_query.h"
#include "elements/tracking/timed_filter.h"
#include "track/tracker.h"

namespace npu::gst {

namespace {

class TrackFilter : public TimedFilter {
public:
    using TimedFilter::TimedFilter;

    PropertyValues<TrackSettings> settings;

private:
    void stop() override { tracker_ = {}; }
    void flushed() override { tracker_.cut(); }

    std::optional<bool> answer(GstQuery* query) override {
        if (!is_query_named(query, kTrackerQuery))
            return std::nullopt;
        *static_cast<TrackSettings*>(answer_of(query)) = *settings.snapshot();
        return true;
    }

    void revise(Results& results, const FrameStamp& stamp) override {
        tracker_.track(results, stamp, *settings.snapshot());
    }

    Tracker tracker_;
};

const ElementType& track_type() {
    using S = TrackSettings;
    const Properties<TrackFilter> add(kAtOnce);
    static const ElementType type{
        "nputrack",
        "GstNpuTrack",
        "NPU tracker",
        "Filter/Analyzer/Video",
        "Follows objects from frame to frame, and predicts them between a model's results",
        any_video_caps,
        Filter::parent_type(),
        Filter::init_class,
        create<TrackFilter>,
        {
            add.fraction("high-threshold", &S::high_threshold,
                         "The score from which a sighting counts in full towards min-hits"),
            add.fraction("start-threshold", &S::start_threshold,
                         "The least score of an object that starts a track"),
            add.fraction("iou-threshold", &S::iou_threshold,
                         "The overlap above which an object may continue a track"),
            add.integer("min-hits", &S::min_hits, 1, 1000,
                        "How often the model must find an object before it gets an id"),
            add.integer("max-age", &S::max_age_ms, 0, 60'000,
                        "Milliseconds that a track waits for an object that the model misses"),
            add.integer("appearance-age", &S::appearance_age_ms, 0, 60'000,
                        "Milliseconds that a track waits if its object has an embedding"),
            add.integer("hold-time", &S::hold_ms, 0, 60'000,
                        "Milliseconds that an object stays in the results behind another"),
            add.integer("trail", &S::trail_ms, 0, 60'000,
                        "Milliseconds of each object's path to keep for npuoverlay"),
            add.flag("smooth", &S::smooth, "Whether to smooth the boxes over time"),
        }};
    return type;
}

const Listed kListed(track_type);

} // namespace

} // namespace npu::gst
