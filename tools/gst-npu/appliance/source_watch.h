#pragma once

#include <atomic>
#include <chrono>

#include "appliance/common/topology.h"

namespace npu::appliance {

using Clock = std::chrono::steady_clock;

/// Counts buffers on streaming threads, for one other thread that asks often.
class Pulse {
public:
    void beat() { ++beats_; }
    bool has_begun() const { return beats_ > 0; }
    /// Since the last silence().
    bool has_beaten() const { return beats_ != beats_seen_; }
    /// For how long there has been none. Being held back counts as one.
    Clock::duration silence(bool is_held_back);

private:
    std::atomic<unsigned> beats_{0};
    unsigned beats_seen_ = 0;
    Clock::time_point last_sign_ = Clock::now();
};

/// Tells whether a source delivers. It must outlive the source's streaming.
class SourceWatch {
public:
    explicit SourceWatch(GstElement* source);

    GstElement* element() const { return source_; }
    /// Opening a file again would only repeat it.
    bool reads_files() const { return reads_files_; }
    bool ends_by_design() const { return reads_files_ || has_frame_limit_; }
    bool has_delivered() const { return data_.has_begun(); }

    /// For how long it has been free to deliver, and has not.
    Clock::duration silence();
    /// Whether the last silence() found it stuck behind a later element.
    bool is_held_back() const { return is_held_back_; }

private:
    static void watch_pad(GstElement* source, GstPad* pad, SourceWatch* self);

    GstElement* source_;
    bool reads_files_;
    bool has_frame_limit_;
    Pulse data_;
    bool is_held_back_ = false;
};

/// Tells whether what the sources deliver is video, on its way to a first gst-npu element. It must
/// outlive that element's streaming.
class VideoWatch {
public:
    explicit VideoWatch(const Station& first);

    bool has_delivered() const { return frames_.has_begun(); }
    /// Frames that videorate or a valve then drops count too.
    Clock::duration silence(bool is_excused);

private:
    GstPad* input_;
    Pulse frames_;
};

} // namespace npu::appliance
