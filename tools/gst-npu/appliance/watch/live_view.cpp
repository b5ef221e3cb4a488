#include "appliance/watch/live_view.h"

#include <condition_variable>

#include "base/video.h"
#include "meta/meta.h"

namespace npu::appliance {

namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kInterest{2};
/// As in npuoverlay.
constexpr std::chrono::seconds kHoldTime{3};

/// One for all cameras, so that a viewer can wait for whichever comes first.
struct Numbering {
    std::mutex mutex;
    std::condition_variable advanced;
    uint64_t last = 0;
} numbering;

} // namespace

void LiveView::offer(GstBuffer* frame, GstPad* pad, bool is_drawn_on) {
    const std::lock_guard lock(mutex_);
    const Clock::time_point now = Clock::now();
    if (now > wanted_until_) {
        latest_.reset();
        held_ = {};
        return;
    }
    auto shot = std::make_shared<Shot>();
    shot->frame.reset(gst_buffer_ref(frame));
    shot->caps.reset(gst_pad_get_current_caps(pad));
    shot->is_drawn_on = is_drawn_on;
    try {
        const Rect visible = gst::visible_rect(gst::video_info_of(shot->caps.get()), frame);
        shot->size = visible.size();
        if (auto results = gst::results_in(frame, visible))
            shot->results =
                held_.complete(std::move(results), shot->size, now.time_since_epoch(), kHoldTime);
    } catch (const Error&) {
        return; // The pipeline's own elements say what is wrong with it.
    }
    const std::lock_guard numbering_lock(numbering.mutex);
    shot->number = ++numbering.last;
    latest_ = std::move(shot);
    numbering.advanced.notify_all();
}

void LiveView::clear() {
    const std::lock_guard lock(mutex_);
    latest_.reset();
    held_ = {};
}

std::shared_ptr<const Shot> LiveView::latest() {
    const std::lock_guard lock(mutex_);
    wanted_until_ = Clock::now() + kInterest;
    return latest_;
}

uint64_t LiveView::last_number() {
    const std::lock_guard lock(numbering.mutex);
    return numbering.last;
}

void LiveView::wait_for_shot(uint64_t after, Clock::time_point deadline) {
    std::unique_lock lock(numbering.mutex);
    numbering.advanced.wait_until(lock, deadline, [&] { return numbering.last > after; });
}

} // namespace npu::appliance
