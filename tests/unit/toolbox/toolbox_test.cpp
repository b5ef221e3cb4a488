#include <cstring>

#include <linux/videodev2.h>

#include <gmock/gmock.h>

#include "base/text.h"
#include "bench/timing.h"
#include "devices/cameras.h"
#include "npu/error.h"

namespace npu::cli {

namespace {

using namespace std::chrono_literals;

/// Answers as a driver does, for one format.
struct Driver {
    uint32_t abilities = V4L2_CAP_VIDEO_CAPTURE;
    std::vector<v4l2_frmsize_discrete> sizes{};
    std::optional<v4l2_frmsize_stepwise> range{};
    std::vector<v4l2_fract> intervals{};

    bool operator()(unsigned long request, void* argument) const {
        switch (request) {
        case VIDIOC_QUERYCAP:
            return answer(*static_cast<v4l2_capability*>(argument));
        case VIDIOC_ENUM_FMT:
            return answer(*static_cast<v4l2_fmtdesc*>(argument));
        case VIDIOC_ENUM_FRAMESIZES:
            return answer(*static_cast<v4l2_frmsizeenum*>(argument));
        case VIDIOC_ENUM_FRAMEINTERVALS:
            return answer(*static_cast<v4l2_frmivalenum*>(argument));
        default:
            static_cast<v4l2_format*>(argument)->fmt.pix_mp.width = 720;
            static_cast<v4l2_format*>(argument)->fmt.pix_mp.height = 576;
            return request == VIDIOC_G_FMT;
        }
    }

    bool answer(v4l2_capability& about) const {
        std::memset(about.card, 'c', sizeof about.card);
        about.capabilities = V4L2_CAP_DEVICE_CAPS | V4L2_CAP_VIDEO_CAPTURE | abilities;
        about.device_caps = abilities;
        return true;
    }

    bool answer(v4l2_fmtdesc& format) const {
        format.pixelformat = V4L2_PIX_FMT_YUYV;
        const bool has_planes = abilities & V4L2_CAP_VIDEO_CAPTURE_MPLANE;
        return format.index == 0 && has_planes == V4L2_TYPE_IS_MULTIPLANAR(format.type);
    }

    bool answer(v4l2_frmsizeenum& entry) const {
        entry.type = range ? V4L2_FRMSIZE_TYPE_STEPWISE : V4L2_FRMSIZE_TYPE_DISCRETE;
        if (range)
            entry.stepwise = *range;
        else if (entry.index < sizes.size())
            entry.discrete = sizes[entry.index];
        return entry.index < (range ? 1 : sizes.size());
    }

    bool answer(v4l2_frmivalenum& entry) const {
        entry.type = V4L2_FRMIVAL_TYPE_DISCRETE;
        if (entry.index < intervals.size())
            entry.discrete = intervals[entry.index];
        return entry.index < intervals.size();
    }
};

std::string modes_of(const Driver& driver) {
    const auto camera = query_camera("/dev/video0", driver);
    if (!camera)
        return "no camera";
    std::vector<std::string> modes;
    for (const CameraMode& mode : camera->modes)
        modes.push_back(concat(mode.fourcc, " ", mode.size, "@", mode.fps));
    return join(modes, ", ");
}

TEST(Cameras, ListEachSizeWithItsFastestRate) {
    const Driver webcam{
        V4L2_CAP_VIDEO_CAPTURE, {{320, 240}, {640, 480}}, {}, {{1, 5}, {2, 25}, {0, 0}}};
    EXPECT_EQ(modes_of(webcam), "YUYV 320x240@12.5, YUYV 640x480@12.5");
    EXPECT_EQ(query_camera("", webcam).value_or(Camera()).name, std::string(32, 'c'));
}

TEST(Cameras, ListTheUsualSizesThatARangeHolds) {
    EXPECT_EQ(modes_of({V4L2_CAP_VIDEO_CAPTURE, {}, {{64, 2048, 16, 64, 1200, 16}}}),
              "YUYV 640x480@0, YUYV 1280x720@0, YUYV 2048x1200@0");
}

TEST(Cameras, HaveTheirPresentSizeIfTheyListNone) {
    EXPECT_EQ(modes_of({V4L2_CAP_VIDEO_CAPTURE_MPLANE}), "YUYV 720x576@0");
}

TEST(Cameras, AreNeitherCodecsNorMetadata) {
    EXPECT_EQ(modes_of({V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_VIDEO_OUTPUT}), "no camera");
    EXPECT_EQ(modes_of({V4L2_CAP_VIDEO_M2M_MPLANE}), "no camera");
    EXPECT_EQ(modes_of({V4L2_CAP_META_CAPTURE}), "no camera");
}

TEST(Latencies, GivePercentilesWithinOnePercent) {
    Latencies odd;
    Latencies all;
    for (int count = 1; count <= 1000; ++count)
        (count % 2 == 0 ? all : odd).add(count * 1ms);
    all.add(odd);
    EXPECT_EQ(all.count(), 1000U);
    for (const double share : {0.01, 0.5, 0.9, 0.99})
        EXPECT_NEAR(all.percentile(share).count(), share, share / 100);
    EXPECT_EQ(all.percentile(1), 1s);
}

TEST(Occupancy, CountsOverlappingRunsOnceAndAveragesTheCores) {
    const Clock::time_point start;
    Occupancy occupancy;
    occupancy.begin_run(0, start + 1s);
    occupancy.begin_run(0, start + 2s);
    occupancy.end_run(0, start + 3s);
    occupancy.end_run(0, start + 5s);
    EXPECT_EQ(occupancy.busy_time(start + 8s), 4s);
    occupancy.begin_run(1, start + 8s);
    EXPECT_EQ(occupancy.busy_time(start + 10s), 3s);
}

} // namespace

} // namespace npu::cli
