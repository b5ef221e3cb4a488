#include "appliance/serve/restream.h"

#include "appliance/common/log.h"
#include "base/side_encoder.h"
#include "npu/error.h"

namespace npu::appliance {

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Kind = gst::SideEncoder::Kind;

} // namespace

void Restream::look_after() {
    if (running_.valid() && running_.wait_for(0s) == std::future_status::ready) {
        try {
            running_.get();
        } catch (const std::exception& error) {
            log(Priority::Error, concat(camera_->name(), ": RTSP gets no video. ", error.what()));
            next_try_ = Clock::now() + 10s;
        }
    }
    if (!running_.valid() && Clock::now() >= next_try_ && stream_->is_watched())
        running_ = std::async(std::launch::async, &Restream::run, this);
}

void Restream::run() {
    const Clock::time_point start = Clock::now();
    std::optional<gst::SideEncoder> encoder;
    bool draws = false;
    uint64_t sent = 0;
    while (!must_stop_ && stream_->is_watched()) {
        const uint64_t last_shot = LiveView::last_number();
        if (const auto shot = camera_->live().latest(); shot && shot->number != sent) {
            sent = shot->number;
            if (const bool needs_drawing = shot->results && !shot->is_drawn_on;
                !encoder || needs_drawing != draws) {
                draws = needs_drawing;
                encoder.emplace(draws ? Kind::DrawnVideo : Kind::Video);
            }
            const std::chrono::nanoseconds time = Clock::now() - start;
            for (const auto& sample :
                 encoder->encode(shot->frame.get(), shot->caps.get(), time.count())) {
                if (!gst_structure_has_name(
                        gst_caps_get_structure(gst_sample_get_caps(sample.get()), 0),
                        "video/x-h264"))
                    throw Error(Error::Kind::NotFound, "Nothing here encodes H.264. Install ",
                                "h264parse with openh264enc or x264enc.");
                stream_->send(sample.get());
            }
        }
        LiveView::wait_for_shot(last_shot, Clock::now() + 200ms);
    }
}

} // namespace npu::appliance
