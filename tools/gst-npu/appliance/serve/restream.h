#pragma once

#include <atomic>
#include <future>

#include "appliance/watch/camera_view.h"
#include "rtsp/rtsp_server.h"

namespace npu::appliance {

/// Draws and encodes one camera's video for RTSP, on a thread that runs only while it is watched.
class Restream {
public:
    Restream(std::shared_ptr<CameraView> camera, std::unique_ptr<rtsp::Stream> stream)
        : camera_(std::move(camera)), stream_(std::move(stream)) {}
    Restream(const Restream&) = delete;
    Restream& operator=(const Restream&) = delete;
    ~Restream() { must_stop_ = true; }

    const std::shared_ptr<CameraView>& camera() const { return camera_; }
    /// To be called several times a second.
    void look_after();

private:
    void run();

    const std::shared_ptr<CameraView> camera_;
    const std::unique_ptr<rtsp::Stream> stream_;
    std::chrono::steady_clock::time_point next_try_;
    std::atomic<bool> must_stop_{false};
    std::future<void> running_; ///< Last, because it waits for the thread.
};

} // namespace npu::appliance
