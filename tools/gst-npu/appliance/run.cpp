#include <atomic>
#include <csignal>
#include <thread>

#include "appliance/log.h"
#include "appliance/supervisor.h"
#include "cli/command.h"
#include "cli/output.h"

namespace npu::appliance {

namespace {

std::atomic<bool> wants_stop{false};
std::atomic<bool> wants_reload{false};

void catch_signals() {
    std::signal(SIGHUP, [](int) { wants_reload = true; });
    std::signal(SIGPIPE, SIG_IGN);
    for (const int number : {SIGINT, SIGTERM})
        std::signal(number, [](int) { wants_stop = true; });
}

void supervise(const std::string& path) {
    Supervisor supervisor(path);
    while (!wants_stop) {
        if (wants_reload.exchange(false))
            supervisor.reload();
        if (!supervisor.step())
            return;
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    supervisor.stop();
}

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
            if (only_checks_) {
                const LoadedConfig loaded(operands[0]);
                cli::print_line("The config is sound, and its models load.");
            } else {
                supervise(operands[0]);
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
    listed({"run", "CONFIG", "Keep the pipeline of a config playing, as a service",
            "CONFIG is a key file. Any section but [pipeline] sets the properties of the\n"
            "element of that name:\n\n"
            "  [pipeline]\n"
            "  launch = v4l2src ! videoconvert ! npudetect name=detector live=true \\\n"
            "      ! npupublish location=results.jsonl ! fakesink\n\n"
            "  [detector]\n"
            "  model = yolox_nano.onnx\n\n"
            "A lost camera or stream is reopened, and earlier recordings are kept. SIGHUP\n"
            "reloads CONFIG. SIGTERM and Ctrl-C close the recordings and stop.\n"
            "The exit status is 78 for a wrong config, and 70 for any other failure."});

} // namespace

} // namespace npu::appliance
