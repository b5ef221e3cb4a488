#include "devices/launch_line.h"

#include <gmock/gmock.h>

namespace npu::cli {

namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

std::string line_for(const Machine& machine, const char* decoder = "npuyolodecode") {
    return launch_command(launch_line(machine, {"m.wk", decoder, 0, "clip.webm"}));
}

std::string line_for(const std::vector<CameraMode>& modes) {
    return line_for(Machine{{{"/dev/video2", "", "", modes}}, {}});
}

TEST(LaunchLine, TakesRawFramesIfTheyAreLargeAndFastEnough) {
    const CameraMode jpeg{"MJPG", {1280, 720}, 30};
    const CameraMode slow{"YUYV", {1280, 720}, 10};
    EXPECT_THAT(line_for({jpeg, slow, {"YUYV", {640, 480}, 30}, {"H264", {1280, 720}, 30}}),
                HasSubstr("v4l2src device=/dev/video2 ! video/x-raw,format=YUY2,width=640,"
                          "height=480 ! npudetect model=m.wk live=true ! "));
    EXPECT_THAT(line_for({slow, {"YUYV", {320, 240}, 30}, {"GREY", {1280, 720}, 60}, jpeg}),
                HasSubstr("image/jpeg,width=1280,height=720 ! jpegdec ! "));
}

TEST(LaunchLine, FallsBackOnTheBoardsCameraAndThenOnTheClip) {
    Machine machine{{{"/dev/video0", "", "", {{"NV12", {640, 480}, 30}}, "It is not set up."}}, {}};
    EXPECT_EQ(line_for(machine, "npusegdecode"),
              "gst-launch-1.0 -q filesrc location=clip.webm ! decodebin ! npupreprocess ! "
              "npuinfer model=m.wk ! npusegdecode ! npupublish location=- ! fakesink");
    machine.has_vpss = true;
    EXPECT_THAT(line_for(machine), HasSubstr("-q npuvpsssrc ! npudetect model=m.wk live=true"));
}

TEST(LaunchLine, FillsTheFirstConnectedDisplayUnlessADesktopOwnsIt) {
    Machine machine{{},
                    {{"/dev/dri/card0", "xlnx", "DP-1", 40, {}, 0, "Nothing is connected."},
                     {"/dev/dri/card0", "xlnx", "DP-2", 43, {1920, 1080}, 60}}};
    EXPECT_THAT(line_for(machine),
                EndsWith("width=1920,height=1080,pixel-aspect-ratio=1/1 ! videoconvert ! kmssink "
                         "driver-name=xlnx connector-id=43 force-modesetting=true sync=false"));
    machine.has_desktop = true;
    EXPECT_THAT(line_for(machine), HasSubstr("npuoverlay ! videoconvert ! autovideosink"));
}

/// With the planes of a Kria's DisplayPort.
Machine kria(const std::vector<CameraMode>& modes) {
    Display display{"/dev/dri/card0", "xlnx", "DP-1", 43, {1920, 1080}, 60};
    display.modes = {{1920, 1080}, {1280, 720}, {640, 480}};
    display.current = display.size;
    display.planes = {{39, false, {"UYVY", "YUYV", "YU12", "NV12"}}, {40, true, {"AR24", "BG24"}}};
    Machine machine{{{"/dev/video0", "", "", modes}}, {display}};
    machine.has_fullscreen_overlay = true;
    return machine;
}

TEST(LaunchLine, SendsDmabufsToAKriasOverlayPlane) {
    const Machine machine = kria({{"YUYV", {1280, 720}, 30}});
    EXPECT_EQ(line_for(machine),
              "gst-launch-1.0 -q v4l2src device=/dev/video0 io-mode=dmabuf ! video/x-raw,"
              "format=YUY2,width=1280,height=720 ! npudetect model=m.wk live=true ! npuoverlay ! "
              "kmssink driver-name=xlnx connector-id=43 plane-id=39 fullscreen-overlay=true "
              "sync=false");
    EXPECT_EQ(why_converted(machine), "");
}

TEST(LaunchLine, SharesNoRowsThatAKriaWouldSkew) {
    EXPECT_THAT(line_for(kria({{"NV12", {1920, 1080}, 30}})), HasSubstr("io-mode=mmap"));
    EXPECT_THAT(line_for(kria({{"YUYV", {1920, 1080}, 30}})), HasSubstr("io-mode=dmabuf"));
    EXPECT_THAT(line_for(kria({{"YU12", {1280, 720}, 30}})), HasSubstr("io-mode=mmap"));
}

TEST(LaunchLine, PrefersAModeThatAPlaneTakesButNotASlowOne) {
    const CameraMode odd_size{"YUYV", {1280, 800}, 30};
    EXPECT_THAT(line_for(kria({odd_size, {"NV21", {1280, 720}, 30}, {"YUYV", {640, 480}, 30}})),
                AllOf(HasSubstr("YUY2,width=640"), Not(HasSubstr("videoconvert"))));
    EXPECT_THAT(line_for(kria({odd_size, {"MJPG", {1280, 720}, 30}})),
                AllOf(HasSubstr("jpegdec"), Not(HasSubstr("videoconvert"))));
    EXPECT_THAT(line_for(kria({odd_size, {"YUYV", {1280, 720}, 10}})), HasSubstr("height=800"));
}

TEST(LaunchLine, SetsTheModeForAFormatOfThePrimaryPlane) {
    EXPECT_THAT(line_for(kria({{"RGB3", {640, 480}, 30}})),
                EndsWith("npuoverlay ! kmssink driver-name=xlnx connector-id=43 plane-id=40 "
                         "force-modesetting=true sync=false"));
    EXPECT_THAT(line_for(kria({{"RGB3", {800, 600}, 30}})), HasSubstr("videoscale"));
}

TEST(LaunchLine, ConvertsForThePrimaryPlaneAndSaysWhy) {
    Machine machine = kria({{"NV21", {1280, 720}, 30}});
    const auto converts = EndsWith("videoconvert ! kmssink driver-name=xlnx connector-id=43 "
                                   "plane-id=40 force-modesetting=true sync=false");
    EXPECT_THAT(line_for(machine), converts);
    EXPECT_THAT(why_converted(machine),
                HasSubstr("no plane of DP-1 takes the NV21 of /dev/video0 at 1280x720"));

    machine = kria({{"YUYV", {1280, 720}, 30}});
    machine.has_fullscreen_overlay = false;
    EXPECT_THAT(line_for(machine), converts);
    EXPECT_THAT(why_converted(machine), HasSubstr("Install AMD's GStreamer"));
}

TEST(LaunchLine, TakesAnotherDriversOverlayIfItIsVisibleAndLargeEnough) {
    Machine machine = kria({{"YUYV", {1280, 800}, 30}});
    Display& display = machine.displays[0];
    display.driver = "vc4";
    EXPECT_THAT(line_for(machine), EndsWith("npuoverlay ! kmssink driver-name=vc4 connector-id=43 "
                                            "plane-id=39 sync=false"));
    for (const Size& current : {Size{1280, 720}, Size{}}) {
        display.current = current;
        EXPECT_THAT(line_for(machine), HasSubstr("videoconvert"));
    }
    display.current = display.size;
    display.planes[0].is_below_primary = true;
    EXPECT_THAT(line_for(machine), HasSubstr("videoconvert"));
}

TEST(LaunchLine, ConvertsForABoardsDisplayOnlyWhatItDoesNotTake) {
    Machine machine{{}, {{kBoardDisplay}}, false, true};
    EXPECT_EQ(line_for(machine), "gst-launch-1.0 -q npuvpsssrc ! npudetect model=m.wk live=true ! "
                                 "npuoverlay ! npuvosink sync=false");
    machine.cameras = {{"/dev/video0", "", "", {{"YUYV", {1280, 720}, 30}}}};
    EXPECT_THAT(line_for(machine), HasSubstr("npuoverlay ! videoconvert ! npuvosink"));
    machine.cameras[0].modes.push_back({"NV12", {640, 480}, 30});
    EXPECT_THAT(line_for(machine), HasSubstr("npuoverlay ! npuvosink"));
}

TEST(RecordingLine, GivesTheHardwareEncoderNv12) {
    Machine machine = kria({{"YUYV", {1280, 720}, 30}});
    const Workload work{"m.xmodel", "npudecode", 0, ""};
    EXPECT_TRUE(recording_line(machine, work).empty());
    machine.has_vcu = true;
    EXPECT_THAT(launch_command(recording_line(machine, work)),
                HasSubstr("videoconvert ! video/x-raw,format=NV12 ! queue ! omxh264enc"));
    machine.cameras[0].modes.push_back({"NV12", {1920, 1080}, 30});
    EXPECT_THAT(launch_command(recording_line(machine, work)),
                AllOf(HasSubstr("io-mode=dmabuf ! video/x-raw,format=NV12"),
                      HasSubstr("npuoverlay ! queue ! omxh264enc")));
}

} // namespace

} // namespace npu::cli
