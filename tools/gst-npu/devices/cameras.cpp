#include "devices/cameras.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include <linux/videodev2.h>
#include <sys/ioctl.h>

#include "base/text.h"
#include "devices/device_nodes.h"
#include "npu/error.h"

namespace npu::cli {

namespace {

/// V4L2_CAP_IO_MC, which headers before Linux 5.8 lack.
constexpr uint32_t kNeedsMediaController = 0x20000000;
/// These stand for a range of sizes.
constexpr Size kUsualSizes[] = {{640, 480}, {1280, 720}, {1920, 1080}};
/// Some vendors' drivers ignore the index, and would list for ever.
constexpr uint32_t kMostEntries = 128;

template <size_t N>
std::string text_of(const uint8_t (&field)[N]) {
    const auto* text = reinterpret_cast<const char*>(field);
    return {text, strnlen(text, N)};
}

Size size_of(uint32_t width, uint32_t height) {
    return {static_cast<int>(width), static_cast<int>(height)};
}

std::vector<Size> sizes_within(const v4l2_frmsize_stepwise& range) {
    const auto allows = [](uint32_t side, uint32_t least, uint32_t most, uint32_t step) {
        return side >= least && side <= most && (side - least) % std::max(step, 1U) == 0;
    };
    std::vector<Size> sizes;
    for (const Size& size : kUsualSizes) {
        if (allows(size.width, range.min_width, range.max_width, range.step_width) &&
            allows(size.height, range.min_height, range.max_height, range.step_height))
            sizes.push_back(size);
    }
    const Size largest = size_of(range.max_width, range.max_height);
    if (sizes.empty() || !(sizes.back() == largest))
        sizes.push_back(largest);
    return sizes;
}

std::vector<Size> sizes_of(const Control& control, uint32_t type, uint32_t format) {
    std::vector<Size> sizes;
    v4l2_frmsizeenum entry{};
    entry.pixel_format = format;
    for (; entry.index < kMostEntries && control(VIDIOC_ENUM_FRAMESIZES, &entry); ++entry.index) {
        if (entry.type != V4L2_FRMSIZE_TYPE_DISCRETE)
            return sizes_within(entry.stepwise);
        sizes.push_back(size_of(entry.discrete.width, entry.discrete.height));
    }
    // A capture card has the size of its signal. Both kinds of format begin with that.
    v4l2_format current{};
    current.type = type;
    if (sizes.empty() && control(VIDIOC_G_FMT, &current))
        sizes.push_back(size_of(current.fmt.pix.width, current.fmt.pix.height));
    return sizes;
}

CameraMode fastest_mode(const Control& control, uint32_t format, const Size& size) {
    CameraMode best{fourcc_of(format), size};
    v4l2_frmivalenum entry{};
    entry.pixel_format = format;
    entry.width = size.width;
    entry.height = size.height;
    for (; entry.index < kMostEntries && control(VIDIOC_ENUM_FRAMEINTERVALS, &entry);
         ++entry.index) {
        const v4l2_fract interval =
            entry.type == V4L2_FRMIVAL_TYPE_DISCRETE ? entry.discrete : entry.stepwise.min;
        if (interval.numerator > 0)
            best.fps = std::max(best.fps, 1.0 * interval.denominator / interval.numerator);
    }
    return best;
}

} // namespace

std::optional<Camera> query_camera(const std::string& device, const Control& control) {
    v4l2_capability about{};
    if (!control(VIDIOC_QUERYCAP, &about))
        return std::nullopt;
    const uint32_t abilities =
        about.capabilities & V4L2_CAP_DEVICE_CAPS ? about.device_caps : about.capabilities;
    constexpr uint32_t kCaptures = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_VIDEO_CAPTURE_MPLANE;
    constexpr uint32_t kConverts = V4L2_CAP_VIDEO_M2M | V4L2_CAP_VIDEO_M2M_MPLANE |
                                   V4L2_CAP_VIDEO_OUTPUT | V4L2_CAP_VIDEO_OUTPUT_MPLANE;
    if ((abilities & kCaptures) == 0 || (abilities & kConverts) != 0)
        return std::nullopt;

    Camera camera{device, text_of(about.card), text_of(about.driver)};
    if (abilities & kNeedsMediaController)
        camera.problem = "It is one end of a media graph. Set that up with media-ctl, or use "
                         "libcamerasrc.";
    v4l2_fmtdesc format{};
    format.type = abilities & V4L2_CAP_VIDEO_CAPTURE ? V4L2_BUF_TYPE_VIDEO_CAPTURE
                                                     : V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE;
    for (; format.index < kMostEntries && control(VIDIOC_ENUM_FMT, &format); ++format.index) {
        for (const Size& size : sizes_of(control, format.type, format.pixelformat))
            camera.modes.push_back(fastest_mode(control, format.pixelformat, size));
    }
    return camera;
}

std::vector<Camera> find_cameras() {
    std::vector<Camera> cameras;
    for (const std::string& device : numbered_nodes("/dev/video")) {
        try {
            const OpenNode node(device);
            const auto control = [&](unsigned long request, void* argument) {
                return ioctl(node.descriptor(), request, argument) == 0;
            };
            if (auto camera = query_camera(device, control))
                cameras.push_back(std::move(*camera));
        } catch (const Error& error) {
            cameras.push_back({device, "", "", {}, error.what()});
        }
    }
    return cameras;
}

} // namespace npu::cli
