#pragma once

#include <chrono>
#include <mutex>

#include "base/handles.h"
#include "draw/held_results.h"

namespace npu::appliance {

/// A frame that may be shown: whatever the pipeline pixelates is pixelated.
struct Shot {
    uint64_t number = 0; ///< Rises from each to the next, across all cameras.
    gst::MiniRef<GstBuffer> frame;
    gst::MiniRef<GstCaps> caps;
    Size size;
    std::shared_ptr<const Results> results; ///< May be null.
    bool is_drawn_on = false;
};

/// Holds a camera's latest frame, but only while someone asks for it. Any thread may call it.
class LiveView {
public:
    /// Never waits for a viewer. `pad` has the frame's caps.
    void offer(GstBuffer* frame, GstPad* pad, bool is_drawn_on);
    /// For the end of a connection.
    void clear();

    /// Null until the first frame after a time in which nobody has asked.
    std::shared_ptr<const Shot> latest();

    /// The number of the latest shot of any camera.
    static uint64_t last_number();
    /// Returns when any camera has a later one, or the time is up.
    static void wait_for_shot(uint64_t after, std::chrono::steady_clock::time_point deadline);

private:
    std::mutex mutex_;
    std::chrono::steady_clock::time_point wanted_until_;
    std::shared_ptr<const Shot> latest_;
    HeldResults held_;
};

} // namespace npu::appliance
