#include "base/side_encoder.h"

#include <algorithm>
#include <utility>

#include "npu/error.h"

namespace npu::gst {

namespace {

constexpr GstClockTime kKeyPeriod = 2 * GST_SECOND;
constexpr int kPreviewWidth = 960;

/// JPEG is full-range BT.601, but videoconvert widens the range only if the matrix changes too. So
/// this asks for the FCC's matrix, which differs from BT.601 by about a level.
std::vector<std::string> jpeg_lines(int quality, int most_width) {
    return {concat("videoconvert ! npujpegenc quality=", quality),
            concat("videoscale ! video/x-raw,pixel-aspect-ratio=1/1,width=[1,", most_width,
                   "] ! videoconvert ! video/x-raw,format=I420,colorimetry=1:2:0:0 ",
                   "! jpegenc quality=", quality)};
}

std::vector<std::string> video_lines(const GstVideoInfo& info) {
    const double rate = info.fps_n > 0 ? std::min(60.0, 1.0 * info.fps_n / info.fps_d) : 25;
    const int kilobits = std::max(200.0, 0.08 * info.width * info.height * rate / 1000);
    const std::string even = "videoscale ! video/x-raw,width=[2,8192,2],height=[2,8192,2] "
                             "! videoconvert ! video/x-raw,format=I420 ! ";
    const char* for_mp4 = " ! h264parse ! video/x-h264,stream-format=avc,alignment=au";
    return {
        concat("videoconvert ! npuh264enc", for_mp4),
        concat("videoconvert ! omxh264enc target-bitrate=", kilobits, for_mp4),
        concat("videoconvert ! v4l2h264enc ! video/x-h264,level=(string)4", for_mp4),
        concat(even, "x264enc tune=zerolatency speed-preset=superfast bitrate=", kilobits, for_mp4),
        concat(even, "openh264enc complexity=low bitrate=", kilobits * 1000, for_mp4),
        concat(even,
               "vp8enc deadline=1 cpu-used=8 lag-in-frames=0 target-bitrate=", kilobits * 1000)};
}

} // namespace

std::vector<std::string> SideEncoder::lines_for(const GstVideoInfo& info) const {
    if (is_video())
        return video_lines(info);
    return kind_ == Kind::Preview ? jpeg_lines(70, kPreviewWidth) : jpeg_lines(85, G_MAXINT16);
}

void SideEncoder::push(GstBuffer* frame, GstCaps* caps, GstClockTime time) {
    if (is_video() && (time < last_key_ || time >= last_key_ + kKeyPeriod)) {
        last_key_ = time;
        chain_->send(gst_video_event_new_downstream_force_key_unit(
            GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE, TRUE, 0));
    }
    // The copy shares the pixels, and keeps them from going back to a pool.
    MiniRef<GstBuffer> copy(gst_buffer_copy(frame));
    gst_buffer_add_parent_buffer_meta(copy.get(), frame);
    copy->pts = time;
    copy->dts = GST_CLOCK_TIME_NONE;
    chain_->push(std::move(copy), caps);
}

void SideEncoder::open_with(GstBuffer* frame, GstCaps* caps, GstClockTime time) {
    GstVideoInfo info;
    gst_video_info_from_caps(&info, caps);
    last_key_ = time;
    std::string failure;
    for (const std::string& line : lines_for(info)) {
        try {
            const char* drawing =
                kind_ == Kind::DrawnVideo ? "npuoverlay composition=false ! " : "";
            chain_.emplace(drawing + line, [this](MiniRef<GstSample> sample) {
                const std::lock_guard lock(mutex_);
                encoded_.push_back(std::move(sample));
            });
            push(frame, caps, time);
            caps_.reset(gst_caps_ref(caps));
            return;
        } catch (const Error& error) {
            chain_.reset();
            if (failure.empty() || error.kind() != Error::Kind::NotFound)
                failure = error.what();
        }
    }
    throw Error(Error::Kind::NotFound, "No encoder takes the video: ", failure, " Install ",
                is_video() ? "h264parse with openh264enc or x264enc." : "jpegenc.");
}

std::vector<MiniRef<GstSample>> SideEncoder::encode(GstBuffer* frame, GstCaps* caps,
                                                    GstClockTime time) {
    // After a failure, the next frame starts afresh.
    MiniRef<GstCaps> earlier = std::move(caps_);
    if (earlier && gst_caps_is_equal(caps, earlier.get())) {
        push(frame, caps, time);
        caps_ = std::move(earlier);
    } else {
        open_with(frame, caps, time);
    }
    const std::lock_guard lock(mutex_);
    return std::exchange(encoded_, {});
}

std::string SideEncoder::picture_of(GstBuffer* frame, GstCaps* caps) {
    const auto samples = encode(frame, caps, pictures_++ * GST_SECOND);
    if (samples.empty())
        throw Error(Error::Kind::Runtime, "The JPEG encoder gives no picture.");
    GstBuffer* picture = gst_sample_get_buffer(samples.back().get());
    std::string bytes(gst_buffer_get_size(picture), 0);
    gst_buffer_extract(picture, 0, bytes.data(), bytes.size());
    return bytes;
}

} // namespace npu::gst
