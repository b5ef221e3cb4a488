#include "appliance/common/log.h"
#include "appliance/signals.h"
#include "cli/command.h"
#include "cli/output.h"

namespace npu::appliance {

namespace {

class Run : public cli::Command {
public:
    void declare(cli::Options& options) override {
        options.flag("check", "Only check the config and load its models", only_checks_);
    }

    cli::Exit run(const cli::Operands& operands) override {
        try {
            if (!only_checks_)
                catch_signals();
            app::init_gstreamer();
            redact_library_logs();
            const auto read = [&] { return Config(operands[0]); };
            if (only_checks_) {
                const LoadedConfig loaded(read(), operands[0]);
                cli::print_line("The config is sound, and its models load.");
            } else {
                Service service(operands[0], read);
                keep_running(service);
            }
            return cli::Exit::Success;
        } catch (const Error& error) {
            // Not left to main(), which would print a password as it is.
            log(Priority::Error, error.what());
            return error.kind() == Error::Kind::Settings ? cli::Exit::Settings : cli::Exit::Runtime;
        }
    }

private:
    bool only_checks_ = false;
};

const cli::Listed<Run>
    listed({"run", "CONFIG", "Keep the pipelines of a config playing, as a service",
            "CONFIG is a key file with a [pipeline], or a [pipeline NAME] for each camera.\n"
            "Another section sets the properties of the elements of that name:\n\n"
            "  [pipeline]\n"
            "  launch = v4l2src ! videoconvert ! npudetect name=detector live=true \\\n"
            "      ! npupublish location=results.jsonl ! fakesink\n\n"
            "  [detector]\n"
            "  model = yolox_nano.onnx\n\n"
            "A lost camera or stream is reopened while the others play on. Counts, queued\n"
            "messages and earlier recordings are kept. SIGHUP reloads CONFIG. SIGTERM and\n"
            "Ctrl-C close the recordings and stop.\n"
            "With listen = 8080 under [gst-npu], a page shows the cameras and /metrics.\n"
            "The exit status is 78 for a wrong config, and 70 for any other failure."});

} // namespace

} // namespace npu::appliance
