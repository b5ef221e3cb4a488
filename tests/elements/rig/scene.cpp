#include "rig/scene.h"

#include <algorithm>
#include <cmath>

#include "meta/meta.h"

namespace npu::test {

namespace {

using Color = std::array<float, 3>;

constexpr float kGround = 40;

class Pixels {
public:
    Pixels(GstVideoInfo info, GstBuffer* buffer, GstMapFlags access) {
        if (!gst_video_frame_map(&frame_, &info, buffer, access))
            throw std::runtime_error("The frame cannot be mapped.");
    }
    ~Pixels() { gst_video_frame_unmap(&frame_); }

    Size size() const { return {frame_.info.width, frame_.info.height}; }

    /// As a level of 0..255.
    int at(int component, int x, int y) const {
        const uint8_t* sample = address_of(component, x, y);
        const GstVideoFormatInfo& format = *frame_.info.finfo;
        return format.bits > 8 ? GST_READ_UINT16_LE(sample) >>
                                     (format.shift[component] + format.depth[component] - 8)
                               : *sample;
    }

    /// `value` has the format's own depth.
    void set(int component, int x, int y, int value) const {
        uint8_t* sample = address_of(component, x, y);
        if (frame_.info.finfo->bits > 8)
            GST_WRITE_UINT16_LE(sample, value << frame_.info.finfo->shift[component]);
        else
            *sample = value;
    }

private:
    uint8_t* address_of(int component, int x, int y) const {
        const GstVideoFormatInfo& format = *frame_.info.finfo;
        // GStreamer 1.22 gives P010's V an offset of one byte, in the middle of U.
        const int to_whole_sample = format.bits > 8 ? format.poffset[component] % 2 : 0;
        return GST_VIDEO_FRAME_COMP_DATA(&frame_, component) + to_whole_sample +
               (y >> format.h_sub[component]) * GST_VIDEO_FRAME_COMP_STRIDE(&frame_, component) +
               (x >> format.w_sub[component]) * format.pixel_stride[component];
    }

    GstVideoFrame frame_{};
};

Color encode(const Color& rgb, const GstVideoInfo& info) {
    if (!GST_VIDEO_INFO_IS_YUV(&info))
        return rgb;
    double kr = 0;
    double kb = 0;
    gst_video_color_matrix_get_Kr_Kb(info.colorimetry.matrix, &kr, &kb);
    int offset[4];
    int span[4];
    gst_video_color_range_offsets(info.colorimetry.range, info.finfo, offset, span);
    const double luma = kr * rgb[0] + (1 - kr - kb) * rgb[1] + kb * rgb[2];
    const double yuv[] = {luma, (rgb[2] - luma) / (2 - 2 * kb), (rgb[0] - luma) / (2 - 2 * kr)};
    Color stored{};
    for (int index = 0; index < 3; ++index)
        stored[index] = offset[index] + yuv[index] * span[index] / 255;
    return stored;
}

void fill(const Pixels& pixels, const GstVideoInfo& info, const Rect& area, const Color& rgb) {
    const Color stored = encode(rgb, info);
    for (int component = 0; component < (GST_VIDEO_INFO_IS_GRAY(&info) ? 1 : 3); ++component) {
        const int value = std::lround(stored[component]);
        for (int y = area.y; y < area.y + area.height; ++y) {
            for (int x = area.x; x < area.x + area.width; ++x)
                pixels.set(component, x, y, value);
        }
    }
}

bool is_drawn(const Pixels& pixels, const GstVideoInfo& info, int x, int y) {
    const int first = pixels.at(0, x, y);
    if (GST_VIDEO_INFO_IS_GRAY(&info))
        return first != kGround && first != Scene().color[0];
    const int grey = GST_VIDEO_INFO_IS_YUV(&info) ? 128 : first;
    return std::abs(pixels.at(1, x, y) - grey) + std::abs(pixels.at(2, x, y) - grey) > 16;
}

} // namespace

Scene Scene::numbered(int number) {
    Scene scene;
    scene.object = {20 + number % 10 * 20, 20 + number / 10 % 8 * 20, 60, 40};
    return scene;
}

MiniRef<GstCaps> Scene::caps() const {
    const Size shown = crop ? crop->size() : size;
    return MiniRef<GstCaps>(
        gst_caps_from_string(concat("video/x-raw,framerate=30/1,format=", format,
                                    ",width=", shown.width, ",height=", shown.height, more_caps)
                                 .c_str()));
}

MiniRef<GstBuffer> Scene::paint() const {
    Scene whole = *this;
    whole.crop.reset();
    GstVideoInfo info;
    gst_video_info_from_caps(&info, whole.caps().get());
    if (const guint pad = padding) {
        GstVideoAlignment alignment{pad, pad, pad, pad, {}};
        gst_video_info_align(&info, &alignment);
    }

    MiniRef<GstBuffer> buffer(gst_buffer_new_allocate(nullptr, info.size, nullptr));
    gst_buffer_memset(buffer.get(), 0, 0xFF, info.size);
    if (padding > 0 || crop)
        gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, info.finfo->format,
                                       size.width, size.height, info.finfo->n_planes, info.offset,
                                       info.stride);
    if (crop) {
        GstVideoCropMeta* meta = gst_buffer_add_video_crop_meta(buffer.get());
        std::tie(meta->x, meta->y, meta->width, meta->height) =
            std::tie(crop->x, crop->y, crop->width, crop->height);
    }
    const Pixels pixels(info, buffer.get(), GST_MAP_WRITE);
    fill(pixels, info, {0, 0, size.width, size.height}, {kGround, kGround, kGround});
    fill(pixels, info, object, color);
    return buffer;
}

Results Frame::results() const {
    Rect visible{0, 0, info.width, info.height};
    if (const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(buffer.get()))
        std::tie(visible.x, visible.y) = std::tie(crop->x, crop->y);
    const auto results = gst::results_in(buffer.get(), visible);
    if (!results)
        throw std::runtime_error("The frame has no results.");
    return *results;
}

Box Frame::drawn_area() const {
    const Pixels pixels(info, buffer.get(), GST_MAP_READ);
    Box area{1e6F, 1e6F, 0, 0};
    for (int y = 0; y < pixels.size().height; ++y) {
        for (int x = 0; x < pixels.size().width; ++x) {
            if (is_drawn(pixels, info, x, y))
                area = {std::min<float>(area.x1, x), std::min<float>(area.y1, y),
                        std::max<float>(area.x2, x + 1), std::max<float>(area.y2, y + 1)};
        }
    }
    return area;
}

testing::AssertionResult lies_on(const Box& box, const Rect& object, float tolerance) {
    const float error = std::max({std::abs(box.x1 - object.x), std::abs(box.y1 - object.y),
                                  std::abs(box.x2 - object.x - object.width),
                                  std::abs(box.y2 - object.y - object.height)});
    return testing::AssertionResult(error <= tolerance)
           << box.width() << 'x' << box.height() << " at " << box.x1 << ',' << box.y1 << " against "
           << object;
}

testing::AssertionResult has_box_on(const Frame& frame, const Rect& object, float tolerance) {
    const auto objects = frame.objects();
    if (objects.size() != 1)
        return testing::AssertionFailure() << objects.size() << " objects";
    return lies_on(objects[0].box, object, tolerance);
}

testing::AssertionResult are_numbered(const std::vector<Frame>& frames, int count,
                                      float tolerance) {
    if (static_cast<int>(frames.size()) != count)
        return testing::AssertionFailure() << frames.size() << " frames";
    for (int number = 0; number < count; ++number) {
        if (frames[number].buffer->offset != static_cast<guint64>(number))
            return testing::AssertionFailure() << "frame " << number << " is out of order";
        if (auto result = has_box_on(frames[number], Scene::numbered(number).object, tolerance);
            !result)
            return result << " in frame " << number;
    }
    return testing::AssertionSuccess();
}

} // namespace npu::test
