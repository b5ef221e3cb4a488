#include "appliance/recording/split_recorder.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "app/elements.h"
#include "appliance/common/log.h"
#include "appliance/recording/clip_sink.h"
#include "base/file.h"
#include "npu/concat.h"

namespace npu::appliance {

namespace {

/// The sink cuts at the last key frame that fits, which leaves at least this much of a clip.
constexpr double kLeastWholeShare = 0.5;
/// How far the ring's list may be behind when the process is killed.
constexpr double kShareStep = 0.1;
constexpr std::chrono::seconds kRetryPeriod{2};
/// With less, each try would leave a file of a few frames.
constexpr uintmax_t kLeastRoom = 256 << 10;

GstClockTime running_time(const GstSegment* segment, GstBuffer* buffer) {
    return segment && buffer && segment->format == GST_FORMAT_TIME
               ? gst_segment_to_running_time(segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer))
               : GST_CLOCK_TIME_NONE;
}

bool writes_through_filesink(GstElement* sink) {
    GstElement* given = nullptr;
    g_object_get(sink, "sink", &given, nullptr);
    return !app::Ref<GstElement>(given) && app::number_property(sink, "async-finalize") == 0;
}

} // namespace

SplitRecorder::SplitRecorder(GstElement* sink, Series series, Ring* ring,
                             const std::string& log_prefix)
    : sink_(sink), series_(std::move(series)), ring_(ring),
      log_prefix_(concat(log_prefix, GST_OBJECT_NAME(sink), ": ")),
      max_files_(app::number_property(sink, "max-files")),
      max_time_(app::number_property(sink, "max-size-time")),
      max_bytes_(app::number_property(sink, "max-size-bytes")),
      next_number_(ring ? 0
                        : series_.number_after_highest(app::number_property(sink, "start-index"))) {
    if (writes_through_filesink(sink)) {
        const auto writer = make_clip_sink([this](const auto& reason) { note_full_disk(reason); });
        g_object_set(sink, "sink", writer.get(), nullptr);
    }
    const auto name_clip = +[](GstElement*, guint, GstSample* first, SplitRecorder* self) {
        return g_strdup(self->begin_clip(first).c_str());
    };
    g_signal_connect(sink, "format-location-full", G_CALLBACK(name_clip), this);

    const auto watch =
        +[](GstElement*, GstPad* pad, SplitRecorder* self) { self->watch_input(pad); };
    g_signal_connect(sink, "pad-added", G_CALLBACK(watch), this);
    for (const auto& input : app::sink_pads_of(sink))
        watch_input(input.get());
}

void SplitRecorder::watch_input(GstPad* input) {
    const auto note_time = [](GstPad* pad, GstPadProbeInfo* info, gpointer data) {
        const app::MiniRef<GstEvent> event(gst_pad_get_sticky_event(pad, GST_EVENT_SEGMENT, 0));
        const GstSegment* segment = nullptr;
        if (event)
            gst_event_parse_segment(event.get(), &segment);
        GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(info);
        if (const GstClockTime time = running_time(segment, buffer);
            GST_CLOCK_TIME_IS_VALID(time)) {
            auto& self = *static_cast<SplitRecorder*>(data);
            const std::lock_guard lock(self.mutex_);
            self.latest_time_ =
                time + (GST_BUFFER_DURATION_IS_VALID(buffer) ? buffer->duration : 0);
        }
        return GST_PAD_PROBE_OK;
    };
    gst_pad_add_probe(input, GST_PAD_PROBE_TYPE_BUFFER, note_time, this, nullptr);
}

double SplitRecorder::share_until(GstClockTime end) const {
    if (clip_->is_cut_off)
        return clip_->noted_share;
    if (max_time_ <= 0 && max_bytes_ <= 0)
        return ring_->share_by_size(clip_->number);
    double share = 0;
    if (max_time_ > 0 && GST_CLOCK_TIME_IS_VALID(end) && end > clip_->start)
        share = static_cast<double>(end - clip_->start) / max_time_;
    if (max_bytes_ > 0)
        share = std::max(share, static_cast<double>(size_of_file(series_.path(clip_->number))) /
                                    max_bytes_);
    return share;
}

void SplitRecorder::end_clip(double share) {
    if (file_exists(series_.path(clip_->number)))
        ring_->note(clip_->number, share);
    else
        ring_->forget(clip_->number);
}

std::string SplitRecorder::begin_clip(GstSample* first) {
    const std::lock_guard lock(mutex_);
    const GstClockTime start =
        running_time(gst_sample_get_segment(first), gst_sample_get_buffer(first));
    if (!ring_) {
        clip_ = Clip{next_number_++, start};
        return series_.path(clip_->number);
    }
    if (clip_) {
        const double share = share_until(start);
        end_clip(share >= kLeastWholeShare && !clip_->is_cut_off ? 1 : share);
    }
    // A connection takes room in advance only when it has shown that it lasts.
    ring_->trim_to(clip_ ? max_files_ - 1 : max_files_);
    clip_ = Clip{ring_->free_number(), start};
    ring_->note(clip_->number, 0);
    return series_.path(clip_->number);
}

void SplitRecorder::note_full_disk(const std::string& reason) {
    const std::lock_guard lock(mutex_);
    clip_->is_cut_off = true;
    next_try_ = Clock::now() + kRetryPeriod;
    if (!std::exchange(is_disk_full_, true))
        log(Priority::Error, concat(log_prefix_, reason, " Nothing is recorded until there is ",
                                    "room. Free some space, or lower max-files."));
    if (ring_ && max_files_ > 1)
        ring_->trim_to(max_files_ - 1);
}

bool SplitRecorder::has_room() const {
    std::error_code ignored;
    return std::filesystem::space(folder_of(series_.path(0)), ignored).available >= kLeastRoom;
}

void SplitRecorder::look_after() {
    std::unique_lock lock(mutex_);
    if (!clip_)
        return;
    if (ring_) {
        if (const double share = std::min(share_until(latest_time_), 1.0);
            share >= clip_->noted_share + kShareStep)
            ring_->note(clip_->number, clip_->noted_share = share);
    }
    if (!is_disk_full_ || Clock::now() < next_try_)
        return;
    next_try_ = Clock::now() + kRetryPeriod;
    if (!clip_->is_cut_off && size_of_file(series_.path(clip_->number)) > 0) {
        is_disk_full_ = false;
        log(Priority::Info, log_prefix_ + "Recording again.");
    } else if (clip_->is_cut_off && has_room()) {
        lock.unlock();
        g_signal_emit_by_name(sink_, "split-now");
    }
}

void SplitRecorder::finish(bool) {
    if (!clip_)
        return;
    if (const std::string path = series_.path(clip_->number); size_of_file(path) == 0)
        std::remove(path.c_str());
    if (!ring_)
        return;
    end_clip(share_until(latest_time_));
    ring_->trim_to(max_files_);
}

} // namespace npu::appliance
