#include "devices/launch_line.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "base/text.h"
#include "devices/kms_sink.h"

namespace npu::cli {

namespace {

/// A format of V4L2 that npupreprocess takes, directly or after jpegdec.
struct Format {
    std::string_view v4l2;
    std::string_view gstreamer;
    std::string_view drm;
    int bits; ///< For each pixel of a row, in the plane whose rows are shortest.
    bool is_jpeg = false;
};

constexpr Format kFormats[] = {
    {"NV12", "NV12", "NV12", 8},       {"NM12", "NV12", "NV12", 8},
    {"NV21", "NV21", "NV21", 8},       {"YU12", "I420", "YU12", 4},
    {"YV12", "YV12", "YV12", 4},       {"YUYV", "YUY2", "YUYV", 16},
    {"UYVY", "UYVY", "UYVY", 16},      {"NV16", "NV16", "NV16", 8},
    {"422P", "Y42B", "YU16", 4},       {"RGB3", "RGB", "BG24", 24},
    {"BGR3", "BGR", "RG24", 24},       {"XR24", "BGRx", "XR24", 32},
    {"GREY", "GRAY8", "", 8},          {"MJPG", "I420", "YU12", 4, true},
    {"JPEG", "I420", "YU12", 4, true},
};

constexpr int kZynqRowBytes = 256;

struct Shot {
    const Camera* camera;
    const CameraMode* mode;
    const Format* format;
};

/// Whether what follows takes such frames with no conversion.
using Fits = std::function<bool(const Shot&)>;

/// Greater is better: colour, smooth motion, as many pixels as a model takes, nothing to convert,
/// nothing to decode, and then the size that is closest to 1280x720.
auto merit_of(const Shot& shot, const Fits& fits) {
    const Size& size = shot.mode->size;
    const double fps = shot.mode->fps > 0 ? shot.mode->fps : 24;
    return std::tuple(shot.format->v4l2 != "GREY", std::min(fps, 24.0), std::min(size.width, 640),
                      fits(shot), !shot.format->is_jpeg,
                      -std::abs(size.width - 1280) - std::abs(size.height - 720));
}

std::optional<Shot> best_shot(const Machine& machine, const Fits& fits) {
    std::optional<Shot> best;
    for (const Camera& camera : machine.cameras) {
        for (const CameraMode& mode : camera.modes) {
            for (const Format& format : kFormats) {
                const Shot shot{&camera, &mode, &format};
                if (camera.problem.empty() && format.v4l2 == mode.fourcc &&
                    (!best || merit_of(shot, fits) > merit_of(*best, fits)))
                    best = shot;
            }
        }
    }
    return best;
}

/// v4l2src chooses a fast rate by itself.
std::vector<Link> source_of(const Shot& shot, const char* io_mode = nullptr) {
    Link camera{"v4l2src", setting("device", shot.camera->device)};
    if (shot.format->is_jpeg)
        return {camera, Link{with_size("image/jpeg", shot.mode->size)}, Link{"jpegdec"}};
    if (io_mode)
        camera.push_back(setting("io-mode", io_mode));
    const std::string caps = concat("video/x-raw,format=", shot.format->gstreamer);
    return {camera, Link{with_size(caps, shot.mode->size)}};
}

/// A Zynq's display rounds the length of a DMABuf's rows up, and so would skew the picture. With
/// mmap, kmssink copies the rows into a buffer of its own.
const char* io_mode_on_zynq(const Shot& shot) {
    return shot.mode->size.width * shot.format->bits / 8 % kZynqRowBytes == 0 ? "dmabuf" : "mmap";
}

/// The camera's mode and the display that go into the launch line.
class Route {
public:
    explicit Route(const Machine& machine) : machine_(machine) {
        for (const Display& each : machine.displays) {
            if (!display && !machine.has_desktop && each.problem.empty())
                display = &each;
        }
        shot = best_shot(machine, [this](const Shot& each) { return takes(each); });
    }

    bool is_on_kms() const { return display && display->device != kBoardDisplay; }
    bool is_direct() const { return shot && takes(*shot); }

    std::optional<Link> kms_sink_for(const Shot& frames, bool has_fullscreen_overlay) const {
        return direct_kms_sink(*display, frames.format->drm, frames.mode->size,
                               has_fullscreen_overlay);
    }

    const Display* display = nullptr;
    std::optional<Shot> shot;

private:
    bool takes(const Shot& frames) const {
        if (is_on_kms())
            return kms_sink_for(frames, machine_.has_fullscreen_overlay).has_value();
        return display &&
               (frames.format->gstreamer == "NV12" || frames.format->gstreamer == "NV21");
    }

    const Machine& machine_;
};

void append(std::vector<Link>& line, const std::vector<Link>& more) {
    line.insert(line.end(), more.begin(), more.end());
}

std::vector<Link> inference_of(const Workload& work, bool is_live) {
    const bool detects = work.decoder == "npuyolodecode" || work.decoder == "npudecode";
    Link infer{detects ? "npudetect" : "npuinfer", setting("model", work.model)};
    if (work.requests > 0)
        infer.push_back(concat("requests=", work.requests));
    if (is_live)
        infer.emplace_back("live=true");
    if (detects)
        return {infer};
    return {Link{"npupreprocess"}, infer, Link{work.decoder}};
}

/// What follows npuoverlay.
std::vector<Link> screen_of(const Machine& machine, const Route& route) {
    if (!route.display)
        return {Link{"videoconvert"}, Link{"autovideosink"}};
    if (route.is_on_kms()) {
        const auto sink = route.shot
                              ? route.kms_sink_for(*route.shot, machine.has_fullscreen_overlay)
                              : std::nullopt;
        return sink ? std::vector<Link>{*sink} : converting_kms_sink(*route.display);
    }
    if (route.shot ? route.is_direct() : machine.has_vpss)
        return {Link{"npuvosink"}};
    return {Link{"videoconvert"}, Link{"npuvosink"}};
}

} // namespace

std::vector<Link> launch_line(const Machine& machine, const Workload& work) {
    const Route route(machine);
    std::vector<Link> line{Link{"filesrc", setting("location", work.clip)}, Link{"decodebin"}};
    if (route.shot) {
        const bool shares_frames = route.is_direct() && is_zynq(*route.display);
        line = source_of(*route.shot, shares_frames ? io_mode_on_zynq(*route.shot) : nullptr);
    } else if (machine.has_vpss) {
        line = {Link{"npuvpsssrc"}};
    }
    append(line, inference_of(work, route.shot || machine.has_vpss));

    if (!machine.has_desktop && !route.display) {
        append(line, {Link{"npupublish", "location=-"}, Link{"fakesink"}});
        return line;
    }
    line.push_back({"npuoverlay"});
    append(line, screen_of(machine, route));
    // A slow model or display makes every frame late, and a sink would drop those.
    line.back().emplace_back("sync=false");
    return line;
}

std::string why_converted(const Machine& machine) {
    const Route route(machine);
    if (!route.shot || !route.is_on_kms() || route.is_direct())
        return "";
    const std::string lead = "The launch line converts each frame on the CPU, because ";
    const auto with_amds = [&](const Shot& shot) {
        return route.kms_sink_for(shot, true).has_value();
    };
    if (const auto shot = best_shot(machine, with_amds); shot && with_amds(*shot))
        return lead + "only AMD's build of kmssink can use this display's video plane. Install "
                      "AMD's GStreamer, whose kmssink has the property fullscreen-overlay.";
    return concat(lead, "no plane of ", route.display->connector, " takes the ",
                  route.shot->mode->fourcc, " of ", route.shot->camera->device, " at ",
                  route.shot->mode->size, ". To avoid that, use a camera with a format of one of ",
                  "its planes, at the size of one of its modes.");
}

std::vector<Link> recording_line(const Machine& machine, const Workload& work) {
    const auto is_encodable = [](const Shot& shot) { return shot.format->gstreamer == "NV12"; };
    const auto shot = best_shot(machine, is_encodable);
    if (!shot || !machine.has_vcu)
        return {};
    std::vector<Link> line = source_of(*shot, is_encodable(*shot) ? "dmabuf" : nullptr);
    append(line, inference_of(work, true));
    line.push_back({"npuoverlay"});
    if (!is_encodable(*shot))
        append(line, {Link{"videoconvert"}, Link{"video/x-raw,format=NV12"}});
    // A transport stream stays playable however the line is stopped.
    append(line, {Link{"queue"}, Link{"omxh264enc", "control-rate=constant", "target-bitrate=4000"},
                  Link{"h264parse"}, Link{"mpegtsmux"}, Link{"filesink", "location=gst-npu.ts"}});
    return line;
}

} // namespace npu::cli
