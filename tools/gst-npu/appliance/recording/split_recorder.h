#pragma once

#include <chrono>
#include <mutex>

#include "appliance/recording/recordings.h"

namespace npu::appliance {

/// Names the clips of a splitmuxsink, measures them for its ring, and records again once a full
/// disk has room.
class SplitRecorder : public Recorder {
public:
    /// `ring` is null without max-files.
    SplitRecorder(GstElement* sink, Series series, Ring* ring, const std::string& log_prefix);

    void look_after() override;
    void finish(bool had_frames) override;

private:
    using Clock = std::chrono::steady_clock;

    struct Clip {
        int number = 0;
        GstClockTime start = GST_CLOCK_TIME_NONE; ///< In running time.
        double noted_share = 0;
        bool is_cut_off = false; ///< By a full disk.
    };

    void watch_input(GstPad* input);
    std::string begin_clip(GstSample* first);
    void end_clip(double share);
    double share_until(GstClockTime end) const;
    void note_full_disk(const std::string& reason);
    bool has_room() const;

    GstElement* const sink_;
    const Series series_;
    Ring* const ring_;
    const std::string log_prefix_;
    const int max_files_;
    const int64_t max_time_;
    const int64_t max_bytes_;

    std::mutex mutex_; ///< Guards the ring too. It is never held while calling the sink.
    std::optional<Clip> clip_;
    int next_number_ = 0;          ///< Without a ring.
    GstClockTime latest_time_ = 0; ///< The end of what has entered the sink.
    bool is_disk_full_ = false;
    Clock::time_point next_try_;
};

} // namespace npu::appliance
