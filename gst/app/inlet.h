#pragma once

#include <gst/video/video.h>

#include "app/player.h"
#include "npu/image.h"

namespace npu::app {

/// Copies a program's frames into an appsrc, and sets its caps to suit them.
class Inlet {
public:
    Inlet(Player& player, GstElement* appsrc);
    Inlet(const Inlet&) = delete;
    Inlet& operator=(const Inlet&) = delete;

    bool push(const Image& image, std::optional<std::chrono::nanoseconds> pts);

private:
    void take_frame_rate();
    void follow_format(const Image& image);
    MiniRef<GstBuffer> copy_of(const Image& image);
    void stamp(GstBuffer* buffer, std::optional<std::chrono::nanoseconds> pts);

    Player& player_;
    GstElement* appsrc_;
    int waiting_ = 0; ///< Frames in the appsrc, under the player's lock.

    std::mutex push_mutex_;
    int fps_n_ = 0;
    int fps_d_ = 1;
    GstVideoInfo info_{};
    gst::ActivePool pool_;
    uint64_t frames_ = 0;
    std::chrono::steady_clock::time_point first_push_;
};

} // namespace npu::app
