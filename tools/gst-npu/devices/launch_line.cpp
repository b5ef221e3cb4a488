#include "devices/launch_line.h"

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <tuple>

#include "base/handle.h"
#include "base/text.h"

namespace npu::cli {

namespace {

constexpr char kJpeg[] = "image/jpeg";
constexpr char kGrey[] = "video/x-raw,format=GRAY8";

/// V4L2's formats that npupreprocess takes, directly or after jpegdec.
constexpr std::pair<std::string_view, const char*> kFormats[] = {
    {"NV12", "video/x-raw,format=NV12"},
    {"NM12", "video/x-raw,format=NV12"},
    {"NV21", "video/x-raw,format=NV21"},
    {"YU12", "video/x-raw,format=I420"},
    {"YV12", "video/x-raw,format=YV12"},
    {"YUYV", "video/x-raw,format=YUY2"},
    {"UYVY", "video/x-raw,format=UYVY"},
    {"NV16", "video/x-raw,format=NV16"},
    {"422P", "video/x-raw,format=Y42B"},
    {"RGB3", "video/x-raw,format=RGB"},
    {"BGR3", "video/x-raw,format=BGR"},
    {"XR24", "video/x-raw,format=BGRx"},
    {"GREY", kGrey},
    {"MJPG", kJpeg},
    {"JPEG", kJpeg},
};

std::string_view caps_of(const CameraMode& mode) {
    for (const auto& [fourcc, caps] : kFormats) {
        if (fourcc == mode.fourcc)
            return caps;
    }
    return {};
}

/// Greater is better: colour, smooth motion, as many pixels as a model takes, nothing to decode,
/// and then the size that is closest to 1280x720.
auto merit_of(const CameraMode& mode) {
    const double fps = mode.fps > 0 ? mode.fps : 24;
    return std::tuple(caps_of(mode) != kGrey, std::min(fps, 24.0), std::min(mode.size.width, 640),
                      caps_of(mode) != kJpeg,
                      -std::abs(mode.size.width - 1280) - std::abs(mode.size.height - 720));
}

bool has_only(std::string_view text, std::string_view marks) {
    return std::all_of(text.begin(), text.end(), [&](char letter) {
        return g_ascii_isalnum(letter) || marks.find(letter) != marks.npos;
    });
}

/// gst-launch joins its arguments and parses them again, so a value needs quotes of its own.
std::string setting(const char* name, const std::string& value) {
    return concat(name, "=", has_only(value, "._/+-") ? value : concat(std::quoted(value)));
}

std::string with_size(std::string_view caps, const Size& size) {
    return concat(caps, ",width=", size.width, ",height=", size.height);
}

std::vector<Link> camera_source(const Machine& machine) {
    const Camera* camera = nullptr;
    const CameraMode* best = nullptr;
    for (const Camera& candidate : machine.cameras) {
        for (const CameraMode& mode : candidate.modes) {
            if (candidate.problem.empty() && !caps_of(mode).empty() &&
                (!best || merit_of(mode) > merit_of(*best))) {
                camera = &candidate;
                best = &mode;
            }
        }
    }
    if (!best)
        return machine.has_vpss ? std::vector<Link>{Link{"npuvpsssrc"}} : std::vector<Link>();

    // v4l2src chooses a fast rate by itself.
    std::vector<Link> source{Link{"v4l2src", setting("device", camera->device)},
                             Link{with_size(caps_of(*best), best->size)}};
    if (caps_of(*best) == kJpeg)
        source.push_back({"jpegdec"});
    return source;
}

std::vector<Link> sink_of(const Machine& machine) {
    if (machine.has_desktop)
        return {Link{"npuoverlay"}, Link{"videoconvert"}, Link{"autovideosink"}};
    for (const Display& display : machine.displays) {
        // Many controllers cannot scale, and show only a picture of the mode's own size.
        if (display.problem.empty())
            return {Link{"npuoverlay"}, Link{"videoscale"},
                    Link{with_size("video/x-raw", display.size) + ",pixel-aspect-ratio=1/1"},
                    Link{"videoconvert"},
                    Link{"kmssink", setting("driver-name", display.driver),
                         concat("connector-id=", display.connector_id), "force-modesetting=true"}};
    }
    return {Link{"npupublish", "location=-"}, Link{"fakesink"}};
}

} // namespace

std::vector<Link> launch_line(const Machine& machine, const Workload& work) {
    std::vector<Link> line = camera_source(machine);
    const bool is_live = !line.empty();
    if (!is_live)
        line = {Link{"filesrc", setting("location", work.clip)}, Link{"decodebin"}};

    const bool detects = work.decoder == "npuyolodecode" || work.decoder == "npudecode";
    Link infer{detects ? "npudetect" : "npuinfer", setting("model", work.model)};
    if (work.requests > 0)
        infer.push_back(concat("requests=", work.requests));
    if (is_live)
        infer.emplace_back("live=true");
    if (detects)
        line.push_back(infer);
    else
        line.insert(line.end(), {Link{"npupreprocess"}, infer, Link{work.decoder}});

    const std::vector<Link> sink = sink_of(machine);
    line.insert(line.end(), sink.begin(), sink.end());
    // A slow model or display makes every frame late, and a sink would drop those.
    if (line.back()[0] != "fakesink")
        line.back().emplace_back("sync=false");
    return line;
}

std::string launch_command(const std::vector<Link>& line) {
    std::vector<std::string> links;
    for (Link words : line) {
        for (std::string& word : words) {
            if (!has_only(word, "._/+-=,"))
                word = GlibString(g_shell_quote(word.c_str())).get();
        }
        links.push_back(join(words, " "));
    }
    return "gst-launch-1.0 -q " + join(links, " ! ");
}

} // namespace npu::cli
