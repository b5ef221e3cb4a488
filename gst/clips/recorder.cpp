#include "clips/recorder.h"

#include "base/side_encoder.h"
#include "clips/camera_stream.h"
#include "clips/clip_writer.h"
#include "clips/event_choice.h"
#include "clips/surroundings.h"
#include "npu/error.h"
#include "results/event_log.h"

namespace npu::gst {

namespace {

/// Events that follow each other faster share a snapshot, or a crowd would hold up the video.
constexpr std::chrono::milliseconds kSnapshotPeriod{500};
constexpr int kMegabyte = 1'000'000;

class Recorder : public ClipRecorder {
public:
    explicit Recorder(Job job)
        : job_(std::move(job)),
          choice_(job_.settings.events, job_.settings.zones, job_.settings.classes) {
        const ClipSettings& chosen = job_.settings;
        if (chosen.location.empty())
            throw Error(Error::Kind::Settings, "There is no folder. Set location to one.");
        if (job_.is_dry_run)
            return;
        const ClipFolder folder{chosen.location, int64_t{chosen.max_megabytes} * kMegabyte,
                                std::chrono::hours(24) * chosen.max_days};
        const size_t buffer = size_t{1} * chosen.buffer_megabytes * kMegabyte;
        folder.make();
        writer_.emplace(folder, 2 * buffer, job_.warn);
        cutter_.emplace(ClipCutter::Settings{std::chrono::seconds(chosen.before_seconds),
                                             std::chrono::seconds(chosen.after_seconds), buffer},
                        *writer_);
        if (!chosen.encode)
            camera_.emplace(pipeline_of(job_.element), buffer);
    }

    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;
    ~Recorder() override { cut(); }

    void cut() final {
        if (cutter_)
            cutter_->finish();
        timeline_.cut();
        encoder_.reset();
        snapshot_.clear();
    }

    std::shared_ptr<const Results> take(GstBuffer* frame, const Results* given,
                                        const FrameStamp& stamp) override {
        if (!surroundings_)
            look_around(frame, *given);
        surroundings_->expect_privacy();
        if (!cutter_)
            return nullptr;

        timeline_.advance(stamp);
        const Ref<GstPad> input(gst_element_get_static_pad(job_.element, "sink"));
        const MiniRef<GstCaps> caps(gst_pad_get_current_caps(input.get()));
        // The camera's stream has its own times, and the encoder is given steady ones.
        const StreamTime now = camera_ ? StreamTime(frame->pts) : timeline_.now();
        record(frame, caps.get(), now);

        std::vector<Event> named;
        for (Event& event : given ? feed_.take_up_to(*given) : std::vector<Event>()) {
            if (!choice_.wants(event))
                continue;
            event.snapshot = snapshot_of(frame, caps.get(), event.id);
            if (video_caps_)
                event.clip = cutter_->cover(
                    now,
                    ClipFolder::name_for(event.id, ClipWriter::extension_for(video_caps_.get())));
            named.push_back(std::move(event));
        }
        if (named.empty())
            return nullptr;
        auto results = std::make_shared<Results>(*given);
        name_files(*results, named);
        return results;
    }

private:
    void look_around(GstBuffer* frame, const Results& results) {
        surroundings_.emplace(job_.element);
        choice_.expect_classes_in(results.stages);
        if (results.event_marks.empty())
            throw Error(Error::Kind::Settings, "Nothing before this element gives events. Put ",
                        "npuclips after npuzones or npuhistogram.");
        // Under the service, the logs also hold the events of earlier connections.
        for (const auto& mark : results.event_marks)
            feed_.follow(mark->log, mark->first);
        for (const std::string& name : choice_.zones_missing_from(results.zones))
            job_.warn(concat("zones has \"", name, "\", which is no zone yet, so ",
                             "nothing is saved for it. Check the name."));
        if (camera_ &&
            !(GST_BUFFER_PTS_IS_VALID(frame) && camera_->choose(surroundings_->decoder())))
            camera_.reset();
    }

    void record(GstBuffer* frame, GstCaps* caps, StreamTime now) {
        if (!camera_ && !encoder_)
            encoder_.emplace(SideEncoder::Kind::Video);
        for (auto& sample : camera_ ? camera_->take_until(now.count())
                                    : encoder_->encode(frame, caps, now.count())) {
            GstCaps* format = gst_sample_get_caps(sample.get());
            if (!video_caps_ || !gst_caps_is_equal(format, video_caps_.get())) {
                cutter_->finish();
                video_caps_.reset(gst_caps_ref(format));
            }
            GstBuffer* packet = gst_sample_get_buffer(sample.get());
            cutter_->add({StreamTime(packet->pts),
                          !GST_BUFFER_FLAG_IS_SET(packet, GST_BUFFER_FLAG_DELTA_UNIT),
                          gst_buffer_get_size(packet), std::move(sample)});
        }
    }

    const std::string& snapshot_of(GstBuffer* frame, GstCaps* caps, uint64_t event_id) {
        if (!snapshot_.empty() && timeline_.now() - snapshot_time_ < kSnapshotPeriod)
            return snapshot_;
        if (!photographer_)
            photographer_.emplace(SideEncoder::Kind::Snapshot);
        snapshot_ = ClipFolder::name_for(event_id, ".jpg");
        snapshot_time_ = timeline_.now();
        writer_->save(snapshot_, photographer_->picture_of(frame, caps));
        return snapshot_;
    }

    const Job job_;
    const EventChoice choice_;
    std::optional<Surroundings> surroundings_;
    EventFeed feed_;
    Timeline timeline_;

    std::optional<CameraStream> camera_;
    std::optional<SideEncoder> encoder_;
    MiniRef<GstCaps> video_caps_;
    std::optional<ClipWriter> writer_;
    std::optional<ClipCutter> cutter_;

    std::optional<SideEncoder> photographer_;
    std::string snapshot_;
    StreamTime snapshot_time_{};
};

} // namespace

} // namespace npu::gst

npu::gst::ClipRecorder* npu_record_clips(const npu::gst::ClipRecorder::Job& job) {
    return new npu::gst::Recorder(job);
}
