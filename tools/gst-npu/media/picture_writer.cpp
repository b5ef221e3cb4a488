#include "media/picture_writer.h"

#include <algorithm>
#include <cmath>

#include <gst/app/gstappsrc.h>

#include "npu/error.h"

namespace npu::cli {

namespace {

constexpr GstClockTime kUsualFrameTime = GST_SECOND / 25;
constexpr int kBitsPerPixelSecond = 4;

void push(MediaPipeline& pipeline, const Frame& frame, GstClockTime pts) {
    GstAppSrc* source = GST_APP_SRC(pipeline.element("source"));
    gst_app_src_set_caps(source, gst_sample_get_caps(frame.sample.get()));
    GstBuffer* buffer = gst_buffer_copy(gst_sample_get_buffer(frame.sample.get()));
    GST_BUFFER_PTS(buffer) = pts;
    GST_BUFFER_DTS(buffer) = GST_CLOCK_TIME_NONE;
    gst_app_src_push_buffer(source, buffer);
}

/// The start of a launch line that brings frames to `format` and `size`.
std::string conversion_to(const char* format, const Size& size) {
    return concat(
        "appsrc name=source format=time ! videoconvert ! videoscale ! video/x-raw,format=", format,
        ",width=", size.width, ",height=", size.height);
}

Size fitted(const Size& size, int longest_side) {
    const double longest = std::max(size.width, size.height);
    const double scale = longest_side > 0 ? std::min(1.0, longest_side / longest) : 1;
    const auto scaled = [&](int side) { return std::max<int>(1, std::lround(side * scale)); };
    return {scaled(size.width), scaled(size.height)};
}

} // namespace

std::string encode_picture(const Frame& frame, Encoding encoding, int longest_side) {
    // By way of RGB, because jpegenc takes every YUV frame for full-range BT.601.
    MediaPipeline pipeline(conversion_to("RGB", fitted(frame.image.size, longest_side)) +
                           (encoding == Encoding::Jpeg ? " ! jpegenc quality=90" : " ! pngenc") +
                           " ! appsink name=sink sync=false");
    pipeline.play();
    push(pipeline, frame, 0);
    gst_app_src_end_of_stream(GST_APP_SRC(pipeline.element("source")));

    const auto sample = pipeline.pull();
    if (!sample)
        throw Error(Error::Kind::Write, "Cannot encode ", frame.name(), ". ",
                    pipeline.failure().value_or(""));
    GstBuffer* buffer = gst_sample_get_buffer(sample.get());
    std::string bytes(gst_buffer_get_size(buffer), 0);
    gst_buffer_extract(buffer, 0, bytes.data(), bytes.size());
    return bytes;
}

VideoWriter::VideoWriter(std::string path, const Frame& first)
    : path_(std::move(path)),
      pipeline_(concat(conversion_to("I420", first.image.size),
                       ",colorimetry=bt601 ! vp8enc deadline=1 cpu-used=8 target-bitrate=",
                       first.image.size.width * first.image.size.height * kBitsPerPixelSecond,
                       " ! webmmux ! filesink name=sink")) {
    g_object_set(pipeline_.element("sink"), "location", path_.c_str(), nullptr);
    pipeline_.play();
    check(pipeline_.failure());
}

void VideoWriter::add(const Frame& frame) {
    // A blocking appsrc would wait for ever after an error downstream.
    GstAppSrc* source = GST_APP_SRC(pipeline_.element("source"));
    while (!pipeline_.failure() && gst_app_src_get_current_level_bytes(source) > 0)
        g_usleep(1000);
    check(pipeline_.failure());

    // A bare H.264 stream has no times.
    uint64_t pts = frame.pts_ns.value_or(0);
    if (last_pts_ && pts <= *last_pts_)
        pts = *last_pts_ + kUsualFrameTime;
    last_pts_ = pts;
    push(pipeline_, frame, pts);
}

void VideoWriter::finish() {
    gst_app_src_end_of_stream(GST_APP_SRC(pipeline_.element("source")));
    check(pipeline_.wait_for_end());
}

void VideoWriter::check(const std::optional<std::string>& failure) const {
    if (failure)
        throw Error(Error::Kind::Write, "Cannot write ", path_, ": ", *failure);
}

} // namespace npu::cli
