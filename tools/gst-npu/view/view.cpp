#include <csignal>
#include <filesystem>

#include "appliance/signals.h"
#include "base/file.h"
#include "cli/command.h"
#include "cli/model_options.h"
#include "cli/output.h"
#include "decoders/registry.h"
#include "media/picture_reader.h"

namespace npu::cli {

namespace {

namespace fs = std::filesystem;
using appliance::Access;
using appliance::PipelineConfig;

/// For the counts and the zones of one look.
class ScratchFolder {
public:
    ScratchFolder() {
        GlibError error;
        const GlibString made(g_dir_make_tmp("gst-npu-view-XXXXXX", error.out()));
        if (!made)
            throw Error(Error::Kind::Write, error->message, ". Set TMPDIR to another folder.");
        path_ = made.get();
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }

    const std::string& path() const { return path_; }

private:
    std::string path_;
};

struct Input {
    const char* elements;
    const char* property;
    bool is_file = false;
};

bool has_element(const char* name) {
    return app::Ref<GstElementFactory>(gst_element_factory_find(name)) != nullptr;
}

Input input_for(const std::string& name) {
    if (g_regex_match_simple("^rtsp[sth]?://", name.c_str(), G_REGEX_CASELESS, {}))
        return {"rtspsrc name=input protocols=tcp latency=200 ! application/x-rtp,media=video "
                "! decodebin",
                "location"};
    if (name.find("://") != name.npos)
        return {"uridecodebin name=input", "uri", true};
    if (name == "board")
        return {"npuvpsssrc", nullptr};
    if (std::error_code ignored; fs::is_character_file(name, ignored))
        return {"v4l2src name=input ! decodebin", "device"};
    MappedFile(name, "input", UINT64_MAX).bytes();
    return {is_picture_name(name) ? "filesrc name=input ! decodebin ! videoconvert ! imagefreeze "
                                    "! video/x-raw,framerate=5/1"
                                  : "filesrc name=input ! decodebin",
            "location", true};
}

void open_browser(const std::string& url) {
    if (!g_getenv("DISPLAY") && !g_getenv("WAYLAND_DISPLAY"))
        return;
    const char* command[] = {"xdg-open", url.c_str(), nullptr};
    g_spawn_async(
        nullptr, const_cast<char**>(command), nullptr,
        GSpawnFlags(G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL),
        nullptr, nullptr, nullptr, nullptr);
}

class View : public Command {
public:
    void declare(Options& options) override {
        const auto into = [](Access::Typed::Value& value) {
            return [&value](const std::string& text, const std::string& origin) {
                value = {text, origin};
            };
        };
        options.custom("listen", "[ADDRESS:]PORT",
                       "Where the page is; a bare port is for this machine alone (default 8080)",
                       into(access_.listen));
        options.custom("password-file", "FILE", "The password, which any other address needs",
                       into(access_.password_file));
        options.text("zones", "FILE", "Where to keep the zones that you draw", zones_);
        options.text("pixelate", "CLASSES", "The classes to hide, between commas", pixelate_);
        options.flag("no-browser", "Only print the address", has_no_browser_);
        declare_model_options(options, model_);
        declare_pixel_options(options, pixels_);
        declare_options(options, options_of(built_in_decoders()), decoding_);
    }

    Exit run(const Operands& operands) override try {
        appliance::catch_signals();
        app::init_gstreamer();
        appliance::redact_library_logs();
        const ScratchFolder scratch;
        appliance::Service service("the model", [&] {
            return appliance::Config(pipeline_for(operands[0], operands[1], scratch.path()),
                                     access_, scratch.path());
        });
        // A closed terminal ends it, where a service would reload.
        std::signal(SIGHUP, [](int) { std::raise(SIGTERM); });
        print_line("Open ", service.page_url(), " in a browser. Ctrl-C stops.");
        if (!has_no_browser_)
            open_browser(service.page_url());
        appliance::keep_running(service);
        return Exit::Success;
    } catch (const Error& error) {
        throw Error(error.kind(), appliance::redacted(error.what()));
    }

private:
    PipelineConfig pipeline_for(const std::string& model, const std::string& source,
                                const std::string& scratch) const {
        const Input input = input_for(source);
        PipelineConfig pipeline;
        pipeline.name = "view";
        pipeline.is_watched = pipeline.may_lack_zones_file = true;
        pipeline.repeats = input.is_file;
        pipeline.launch = {
            concat(input.elements, " ! videoconvert",
                   has_element("videoflip") ? " ! videoflip video-direction=auto" : "",
                   input.is_file ? " ! identity sync=true" : "",
                   " ! npudetect name=model live=true ! nputrack ! npuzones name=zones",
                   pixelate_.empty() ? "" : " ! npuoverlay name=privacy",
                   " ! fakesink enable-last-sample=false"),
            "INPUT"};
        const auto set = [&](const char* element, const std::string& key, const std::string& text,
                             const std::string& origin) {
            if (!text.empty())
                pipeline.add({element, key, {text, origin}}, true);
        };
        if (input.property)
            set("input", input.property, source, "INPUT");
        set("zones", "location", zones_.empty() ? scratch + "/zones.ini" : zones_, "--zones");
        set("privacy", "pixelate", pixelate_, "--pixelate");
        set("model", "model", model, "MODEL");

        Settings settings = model_.typed;
        settings.overlay(pixels_.as_settings(Source::User));
        settings.overlay(decoding_);
        settings.set(kBackend.name, model_.backend);
        settings.set(kLabels.name, model_.labels);
        settings.set(kThreads.name, concat(model_.threads));
        for (const Setting& setting : settings.all())
            set("model", setting.key, setting.text, "--" + setting.key);
        return pipeline;
    }

    Access::Typed access_{KeySection::Value{"8080", "--listen"}};
    std::string zones_;
    std::string pixelate_;
    bool has_no_browser_ = false;
    StageSettings model_;
    PixelHints pixels_;
    Settings decoding_;
};

const Listed<View>
    listed({"view", "MODEL INPUT", "Watch a model at work in a browser, and draw zones",
            "INPUT is a video, a picture, a camera such as /dev/video0, an address such as\n"
            "rtsp://192.0.2.7/stream, or the word board for a Sophgo or HiSilicon sensor.\n"
            "A video plays again and again.\n\n"
            "  gst-npu view yolox_nano.onnx /dev/video0 --zones door.ini\n\n"
            "From another machine, reach the page through ssh -L 8080:localhost:8080 BOARD,\n"
            "or give --listen 0.0.0.0:8080 with --password-file and log in as admin."});

} // namespace

} // namespace npu::cli
