// npuclips saves a snapshot and a clip for chosen events, and names them in each event.
//
//   ... ! npuzones location=zones.ini ! npuclips location=clips events=enter ! npupublish ! ...

#include "base/filter.h"
#include "base/frame_stamp.h"
#include "base/loan.h"
#include "base/messages.h"
#include "base/properties.h"
#include "base/shared_library.h"
#include "clips/recorder.h"
#include "meta/meta.h"

namespace npu::gst {

namespace {

class Clips : public Filter {
public:
    using Filter::Filter;

    PropertyValues<ClipSettings> settings;

private:
    void start() override {
        const SharedLibrary module(gst_module_path("clips/libclip-recorder.so"),
                                   "npuclips needs it. Build gst-npu with -Dclips=enabled.");
        recorder_.reset(module.function<decltype(npu_record_clips)>("npu_record_clips")(
            {element(), *settings.snapshot(), borrow<DryRun>(element()) != nullptr,
             warner_for(element())}));
    }

    void stop() override { recorder_.reset(); }
    void end_of_stream() override { flushed(); }

    void flushed() override {
        if (recorder_)
            recorder_->cut();
    }

    MiniRef<GstBuffer> process(MiniRef<GstBuffer> frame) override {
        const Rect visible = visible_rect(info(), frame.get());
        const auto given = expect_results(frame.get(), visible);
        if (auto named =
                recorder_->take(frame.get(), given.get(), stamp_of(info(), frame.get(), visible))) {
            frame = make_writable(std::move(frame));
            attach(frame.get(), std::move(named), visible);
        }
        return frame;
    }

    std::unique_ptr<ClipRecorder> recorder_;
};

const ElementType& clips_type() {
    using S = ClipSettings;
    const Properties<Clips> add(kAtStart);
    static const ElementType type{
        "npuclips",
        "GstNpuClips",
        "NPU event clips",
        "Filter/Analyzer/Video",
        "Saves a snapshot and a clip for chosen events",
        supported_video_caps,
        Filter::parent_type(),
        Filter::init_class,
        create<Clips>,
        {
            add.string("location", &S::location, "The folder for the files"),
            add.string("events", &S::events, "The types of event to save, between commas"),
            add.string("zones", &S::zones, "The zones whose events to save (unset: all)"),
            add.string("classes", &S::classes,
                       "The objects whose events to save, as labels or numbers (unset: all)"),
            add.integer("seconds-before", &S::before_seconds, 0, 600,
                        "The least that a clip shows before its first event"),
            add.integer("seconds-after", &S::after_seconds, 0, 600,
                        "What a clip shows after its last event"),
            add.integer("max-megabytes", &S::max_megabytes, 1, G_MAXINT,
                        "The most that the folder holds; the oldest files go first"),
            add.integer("max-days", &S::max_days, 0, 36'500,
                        "The age at which files are removed (0: never)"),
            add.integer("buffer-megabytes", &S::buffer_megabytes, 1, 1000,
                        "The most memory for the video before an event"),
            add.flag("encode", &S::encode,
                     "Whether to encode the frames even if the camera's stream could be kept"),
        }};
    return type;
}

const Listed kListed(clips_type);

} // namespace

} // namespace npu::gst
