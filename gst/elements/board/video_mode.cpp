#include "elements/board/video_mode.h"

#include <algorithm>

#include "npu/concat.h"

namespace npu::gst {

namespace {

constexpr int kLeastSide = 32;
/// Larger frames fill a small board's memory.
constexpr int kUsualWidth = 1920;

/// As near to the sensor's shape and the usual size as `wanted` allows. Returns the area.
int fixate_size(const Size& sensor, GstStructure* wanted) {
    const auto in_shape = [](int side, int from, int to) {
        return (side * to + from) / from / 2 * 2;
    };
    Size size;
    gst_structure_fixate_field_nearest_int(wanted, "width",
                                           gst_structure_get_int(wanted, "height", &size.height)
                                               ? in_shape(size.height, sensor.height, sensor.width)
                                               : std::min(sensor.width, kUsualWidth));
    gst_structure_get_int(wanted, "width", &size.width);
    gst_structure_fixate_field_nearest_int(wanted, "height",
                                           in_shape(size.width, sensor.width, sensor.height));
    gst_structure_get_int(wanted, "height", &size.height);
    return size.width * size.height;
}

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
    caps.reset(gst_caps_make_writable(caps.release()));
    GstStructure* wanted = gst_caps_get_structure(caps.get(), 0);
    // An element such as videocrop lists first the sizes that would also suit its output, which
    // says nothing of the size that the user wants.
    const bool is_chosen = gst_structure_has_field_typed(wanted, "width", G_TYPE_INT) ||
                           gst_structure_has_field_typed(wanted, "height", G_TYPE_INT);
    int largest = fixate_size(sensor.size, wanted);
    for (guint index = 1; !is_chosen && index < gst_caps_get_size(caps.get()); ++index) {
        GstStructure* other = gst_caps_get_structure(caps.get(), index);
        if (const int area = fixate_size(sensor.size, other); area > largest) {
            largest = area;
            wanted = other;
        }
    }
    gst_structure_fixate_field_nearest_fraction(wanted, "framerate", sensor.frames, sensor.seconds);
    gst_structure_fixate_field_string(wanted, "format", info_of(sensor.format).name);
    return MiniRef<GstCaps>(
        gst_caps_fixate(gst_caps_new_full(gst_structure_copy(wanted), nullptr)));
}

} // namespace npu::gst
