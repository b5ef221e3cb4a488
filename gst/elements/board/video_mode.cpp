#include "elements/board/video_mode.h"

#include <algorithm>

#include "npu/concat.h"

namespace npu::gst {

namespace {

constexpr int kLeastSide = 32;
/// Larger frames fill a small board's memory.
constexpr int kUsualWidth = 1920;

} // namespace

board::VideoMode mode_of(const GstVideoInfo& info) {
    return {pixel_format_of(info),
            {info.width, info.height},
            info.fps_n,
            std::max(info.fps_d, 1),
            colorimetry_of(info)};
}

GstVideoInfo info_for(const board::VideoMode& mode) {
    GstVideoInfo info;
    gst_video_info_init(&info);
    gst_video_info_set_format(&info, gst_video_format_from_string(info_of(mode.format).name),
                              mode.size.width, mode.size.height);
    if (GST_VIDEO_INFO_IS_YUV(&info)) {
        gst_video_colorimetry_from_string(&info.colorimetry,
                                          mode.colorimetry.kr == kBt601.kr ? "bt601" : "bt709");
        if (mode.colorimetry.full_range)
            info.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
    }
    return info;
}

MiniRef<GstCaps> caps_within(const board::VideoMode& sensor) {
    const GstVideoInfo info = info_for(sensor);
    const std::string common =
        concat("video/x-raw,width=[", kLeastSide, ",", sensor.size.width, ",2],height=[",
               kLeastSide, ",", sensor.size.height, ",2],framerate=[1/10,", sensor.frames, "/",
               sensor.seconds, "],pixel-aspect-ratio=1/1,interlace-mode=progressive");
    const std::string text =
        concat(common, ",format={NV21,NV12,I420},colorimetry=(string)\"",
               GlibString(gst_video_colorimetry_to_string(&info.colorimetry)).get(), "\";", common,
               ",format={RGB,BGR,GRAY8}");
    return MiniRef<GstCaps>(gst_caps_from_string(text.c_str()));
}

MiniRef<GstCaps> fixate_for(const board::VideoMode& sensor, MiniRef<GstCaps> caps) {
    caps.reset(gst_caps_make_writable(gst_caps_truncate(caps.release())));
    GstStructure* wanted = gst_caps_get_structure(caps.get(), 0);
    const auto in_shape = [](int side, int from, int to) {
        return (side * to + from) / from / 2 * 2;
    };
    const auto [sensor_width, sensor_height] = sensor.size;

    int side = 0;
    gst_structure_fixate_field_nearest_int(wanted, "width",
                                           gst_structure_get_int(wanted, "height", &side)
                                               ? in_shape(side, sensor_height, sensor_width)
                                               : std::min(sensor_width, kUsualWidth));
    gst_structure_get_int(wanted, "width", &side);
    gst_structure_fixate_field_nearest_int(wanted, "height",
                                           in_shape(side, sensor_width, sensor_height));
    gst_structure_fixate_field_nearest_fraction(wanted, "framerate", sensor.frames, sensor.seconds);
    gst_structure_fixate_field_string(wanted, "format", info_of(sensor.format).name);
    return MiniRef<GstCaps>(gst_caps_fixate(caps.release()));
}

} // namespace npu::gst
