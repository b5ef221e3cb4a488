#include "base/video.h"

#include <cstring>

#include "base/text.h"
#include "media/frame_limit.h"
#include "npu/error.h"

namespace npu::gst {

PixelFormat pixel_format_of(const GstVideoInfo& info) {
    for (const FormatInfo& format : pixel_formats()) {
        if (std::strcmp(format.name, GST_VIDEO_INFO_NAME(&info)) == 0)
            return format.format;
    }
    throw Error(Error::Kind::Settings, "Frames of format ", GST_VIDEO_INFO_NAME(&info),
                " cannot be read. Put videoconvert before this element.");
}

Colorimetry colorimetry_of(const GstVideoInfo& info) {
    Colorimetry colorimetry;
    double kr = 0;
    double kb = 0;
    if (gst_video_color_matrix_get_Kr_Kb(info.colorimetry.matrix, &kr, &kb))
        colorimetry = {static_cast<float>(kr), static_cast<float>(kb)};
    colorimetry.full_range = info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
    return colorimetry;
}

MiniRef<GstCaps> supported_video_caps() {
    std::vector<const char*> names;
    for (const FormatInfo& format : pixel_formats())
        names.push_back(format.name);
    const std::string caps = concat("video/x-raw,format={", join(names, ","), "},width=[1,",
                                    kMaxFrameSide, "],height=[1,", kMaxFrameSide, "]");
    return MiniRef<GstCaps>(gst_caps_from_string(caps.c_str()));
}

MiniRef<GstCaps> any_video_caps() {
    return MiniRef<GstCaps>(gst_caps_from_string("video/x-raw(ANY)"));
}

GstVideoInfo video_info_of(GstCaps* caps) {
    GstVideoInfo info;
    if (!gst_video_info_from_caps(&info, caps))
        throw Error(Error::Kind::Settings, "The caps ", GlibString(gst_caps_to_string(caps)).get(),
                    " do not describe a frame. Give a format, a width and a height.");
    return info;
}

Size stored_size(const GstVideoInfo& info, GstBuffer* buffer) {
    if (const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer))
        return {static_cast<int>(meta->width), static_cast<int>(meta->height)};
    return {info.width, info.height};
}

Rect visible_rect(const GstVideoInfo& info, GstBuffer* buffer) {
    Rect shown{0, 0, info.width, info.height};
    if (const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(buffer)) {
        const auto bounded = [](guint value) {
            return static_cast<int>(std::min(value, 1U << 20));
        };
        shown = {bounded(crop->x), bounded(crop->y), bounded(crop->width), bounded(crop->height)};
    }
    const Size stored = stored_size(info, buffer);
    const Rect visible = intersect(shown, {0, 0, stored.width, stored.height});
    if (visible.empty())
        throw Error(Error::Kind::Settings, "The crop ", shown, " leaves nothing of a ", stored,
                    " frame. Correct the cropping upstream.");
    return visible;
}

MappedFrame::MappedFrame(const GstVideoInfo& info, GstBuffer* buffer, GstMapFlags access) {
    image_.format = pixel_format_of(info);
    image_.colorimetry = colorimetry_of(info);
    // Older releases take the info as mutable, though they only read it.
    if (!gst_video_frame_map(&frame_, const_cast<GstVideoInfo*>(&info), buffer,
                             static_cast<GstMapFlags>(access | GST_VIDEO_FRAME_MAP_FLAG_NO_REF)))
        throw Error(Error::Kind::Settings, "Cannot map a buffer of ", gst_buffer_get_size(buffer),
                    " bytes as a ", Size{info.width, info.height}, " ", GST_VIDEO_INFO_NAME(&info),
                    " frame. Check that the caps match the data.");
    image_.size = stored_size(info, buffer);
    for (int plane = 0; plane < info_of(image_.format).plane_count; ++plane)
        image_.planes[plane] = {static_cast<uint8_t*>(frame_.data[plane]),
                                frame_.info.stride[plane]};
}

} // namespace npu::gst
