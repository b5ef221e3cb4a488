#pragma once

#include "appliance/watch/camera_view.h"
#include "base/side_encoder.h"

namespace npu::appliance {

/// Gives viewers each camera's latest picture with its results. A picture is encoded when the first
/// viewer asks for it, on that viewer's thread, and the others get the same bytes.
class LiveFeed {
public:
    /// Waits a second at most for pictures later than `after`, which is from an earlier answer.
    /// docs/http.md describes the format.
    std::string pictures_after(uint64_t after, const CameraViews& cameras);
    /// A JPEG of full size. Empty if no frame comes.
    std::string snapshot_of(CameraView& camera);

    /// Closes the encoders once nobody watches. It never waits.
    void look_after();

private:
    using Clock = std::chrono::steady_clock;

    struct Channel {
        gst::SideEncoder encoder{gst::SideEncoder::Kind::Preview};
        uint64_t shot = 0;
        Clock::time_point next_picture;
        uint64_t number = 0;
        std::string part;
    };

    void refresh(Channel& channel, CameraView& camera);

    std::mutex mutex_;
    std::map<std::string, Channel> channels_;
    /// From the clock, so that a page which outlives a restart goes on.
    uint64_t last_number_ = g_get_real_time();
    Clock::time_point last_request_;
};

} // namespace npu::appliance
