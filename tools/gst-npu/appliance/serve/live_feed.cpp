#include "appliance/serve/live_feed.h"

#include "npu/concat.h"
#include "publish/json_line.h"

namespace npu::appliance {

namespace {

using namespace std::chrono_literals;

/// Every second frame at 25 or 30 a second.
constexpr auto kShortestPeriod = 55ms;

} // namespace

void LiveFeed::refresh(Channel& channel, CameraView& camera) {
    const auto shot = camera.live().latest();
    if (!shot)
        channel.part.clear();
    if (!shot || shot->number == channel.shot)
        return;
    channel.shot = shot->number;
    if (Clock::now() < channel.next_picture)
        return;
    channel.next_picture = Clock::now() + kShortestPeriod;

    const std::string picture = channel.encoder.picture_of(shot->frame.get(), shot->caps.get());
    FrameRecord record{shot->number, std::nullopt, shot->size, shot->results.get(), true};
    if (GST_BUFFER_PTS_IS_VALID(shot->frame.get()))
        record.pts_ns = shot->frame->pts;
    record.pipeline = camera.name();
    channel.number = ++last_number_;
    channel.part =
        concat(R"({"number":)", channel.number, R"(,"bytes":)", picture.size(), R"(,"drawn":)",
               shot->is_drawn_on ? "true" : "false", R"(,"results":)", to_json(record), "}\n") +
        picture;
}

std::string LiveFeed::pictures_after(uint64_t after, const CameraViews& cameras) {
    const Clock::time_point deadline = Clock::now() + 1s;
    std::string parts;
    while (true) {
        const uint64_t last_shot = LiveView::last_number();
        {
            const std::lock_guard lock(mutex_);
            last_request_ = Clock::now();
            if (after > last_number_)
                after = 0;
            for (const auto& camera : cameras) {
                Channel& channel = channels_[camera->name()];
                refresh(channel, *camera);
                if (channel.number > after)
                    parts += channel.part;
            }
        }
        if (!parts.empty() || Clock::now() >= deadline)
            return parts;
        LiveView::wait_for_shot(last_shot, deadline);
    }
}

std::string LiveFeed::snapshot_of(CameraView& camera) {
    const Clock::time_point deadline = Clock::now() + 3s;
    while (Clock::now() < deadline) {
        const uint64_t last_shot = LiveView::last_number();
        // One at a time, however many ask, and each holds a camera's buffer only in its turn.
        if (const std::lock_guard lock(mutex_); const auto shot = camera.live().latest())
            return gst::SideEncoder(gst::SideEncoder::Kind::Snapshot)
                .picture_of(shot->frame.get(), shot->caps.get());
        LiveView::wait_for_shot(last_shot, std::min(deadline, Clock::now() + 1s));
    }
    return "";
}

void LiveFeed::look_after() {
    if (const std::unique_lock lock(mutex_, std::try_to_lock);
        lock && Clock::now() > last_request_ + 5s)
        channels_.clear();
}

} // namespace npu::appliance
