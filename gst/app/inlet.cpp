#include "app/inlet.h"

#include <cmath>
#include <cstring>

#include "base/video.h"
#include "npu/error.h"
#include "npu/raw_image.h"

namespace npu::app {

namespace {

constexpr int kMaxWaiting = 2;

GstVideoColorimetry to_gstreamer(const Colorimetry& colorimetry) {
    GstVideoColorimetry result{};
    for (const char* name : {"bt601", "bt709", "bt2020", "smpte240m"}) {
        double kr = 0;
        double kb = 0;
        gst_video_colorimetry_from_string(&result, name);
        gst_video_color_matrix_get_Kr_Kb(result.matrix, &kr, &kb);
        if (std::abs(kr - colorimetry.kr) + std::abs(kb - colorimetry.kb) > 0.002)
            continue;
        if (colorimetry.full_range)
            result.range = GST_VIDEO_COLOR_RANGE_0_255;
        return result;
    }
    throw Error(Error::Kind::Settings, "GStreamer has no colour matrix with kr ", colorimetry.kr,
                " and kb ", colorimetry.kb, ". Use kBt601 or kBt709.");
}

} // namespace

Inlet::Inlet(Player& player, GstElement* appsrc) : player_(player), appsrc_(appsrc) {
    // Its own way of blocking would not notice a failure.
    g_object_set(appsrc, "format", GST_FORMAT_TIME, "block", FALSE, "max-bytes", guint64{0},
                 nullptr);
    take_frame_rate();

    const auto count = [](GstPad*, GstPadProbeInfo*, gpointer data) {
        auto& self = *static_cast<Inlet*>(data);
        const auto lock = self.player_.lock();
        --self.waiting_;
        self.player_.notify();
        return GST_PAD_PROBE_OK;
    };
    gst_pad_add_probe(src_pads_of(appsrc)[0].get(), GST_PAD_PROBE_TYPE_BUFFER, count, this,
                      nullptr);
}

void Inlet::take_frame_rate() {
    GstCaps* stated = nullptr;
    g_object_get(appsrc_, "caps", &stated, nullptr);
    const MiniRef<GstCaps> caps(stated);
    if (!caps || gst_caps_get_size(stated) == 0)
        return;
    const GstStructure* fields = gst_caps_get_structure(stated, 0);
    gst_structure_get_fraction(fields, "framerate", &fps_n_, &fps_d_);
    if (!gst_structure_has_name(fields, "video/x-raw") || gst_structure_has_field(fields, "width"))
        return;
    // Caps with nothing but a rate would be refused downstream. The appsrc queues the null, and
    // would abort on reading it.
    g_object_set(appsrc_, "caps", nullptr, nullptr);
    gst_element_send_event(appsrc_, gst_event_new_flush_stop(FALSE));
}

bool Inlet::push(const Image& image, std::optional<std::chrono::nanoseconds> pts) {
    check_image(image);
    if (pts && pts->count() < 0)
        throw Error(Error::Kind::Settings, "The timestamp ", pts->count(), " ns is negative.");

    const std::lock_guard turn(push_mutex_);
    follow_format(image);
    const auto buffer = copy_of(image);
    stamp(buffer.get(), pts);

    auto lock = player_.lock();
    player_.wait_until(lock, [&] { return waiting_ < kMaxWaiting || !player_.takes_input(); });
    player_.throw_failure();
    if (!player_.takes_input())
        return false;
    ++waiting_;
    lock.unlock();

    GstFlowReturn flow = GST_FLOW_OK;
    g_signal_emit_by_name(appsrc_, "push-buffer", buffer.get(), &flow);
    return flow == GST_FLOW_OK;
}

void Inlet::follow_format(const Image& image) {
    const FormatInfo& format = info_of(image.format);
    GstVideoInfo info;
    gst_video_info_set_format(&info, gst_video_format_from_string(format.name), image.size.width,
                              image.size.height);
    info.fps_n = fps_n_;
    info.fps_d = fps_d_;
    if (format.model == ColorModel::Yuv)
        info.colorimetry = to_gstreamer(image.colorimetry);
    if (pool_ && gst_video_info_is_equal(&info, &info_))
        return;

    info_ = info;
    const MiniRef<GstCaps> caps(gst_video_info_to_caps(&info));
    pool_.reset(gst_buffer_pool_new());
    GstStructure* config = gst_buffer_pool_get_config(pool_.get());
    gst_buffer_pool_config_set_params(config, caps.get(), info.size, 0, 0);
    gst_buffer_pool_set_config(pool_.get(), config);
    gst_buffer_pool_set_active(pool_.get(), TRUE);
    g_object_set(appsrc_, "caps", caps.get(), nullptr);
}

MiniRef<GstBuffer> Inlet::copy_of(const Image& image) {
    GstBuffer* acquired = nullptr;
    if (gst_buffer_pool_acquire_buffer(pool_.get(), &acquired, nullptr) != GST_FLOW_OK)
        throw Error(Error::Kind::Runtime, "There is no memory for a ", image.size, " frame.");
    MiniRef<GstBuffer> buffer(acquired);

    const gst::MappedFrame copy(info_, acquired, GST_MAP_WRITE);
    for (int index = 0; index < info_of(image.format).plane_count; ++index) {
        const Plane& from = image.planes[index];
        const Plane& to = copy.image().planes[index];
        const Size bytes = plane_size(image.format, image.size, index);
        for (int y = 0; y < bytes.height; ++y)
            std::memcpy(to.data + y * to.stride, from.data + y * from.stride, bytes.width);
    }
    return buffer;
}

void Inlet::stamp(GstBuffer* buffer, std::optional<std::chrono::nanoseconds> pts) {
    const auto now = std::chrono::steady_clock::now();
    if (frames_ == 0)
        first_push_ = now;
    buffer->pts = std::chrono::nanoseconds(now - first_push_).count();
    if (fps_n_ > 0) {
        buffer->pts = gst_util_uint64_scale(frames_, fps_d_ * GST_SECOND, fps_n_);
        buffer->duration = gst_util_uint64_scale(1, fps_d_ * GST_SECOND, fps_n_);
    }
    if (pts)
        buffer->pts = pts->count();
    ++frames_;
}

} // namespace npu::app
