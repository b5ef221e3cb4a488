#include "backends/dpu/helper_process.h"

#include <cerrno>
#include <csignal>
#include <thread>

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/handle.h"
#include "npu/error.h"

namespace npu::dpu {

namespace {

using Clock = std::chrono::steady_clock;

void close_descriptor(const int* descriptor) {
    close(*descriptor);
}

int wait_for(GPid process) {
    int status = 0;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

/// False if the deadline came before the end.
bool read_to_end(int descriptor, Clock::time_point deadline, std::string& text,
                 const std::function<void()>& on_more) {
    while (Clock::now() < deadline) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
        pollfd readable{descriptor, POLLIN, 0};
        if (poll(&readable, 1, std::max<int>(left.count(), 0)) <= 0)
            continue;
        char chunk[4096];
        const ssize_t size = read(descriptor, chunk, sizeof chunk);
        if (size == 0 || (size < 0 && errno != EINTR))
            return true;
        text.append(chunk, std::max<ssize_t>(size, 0));
        on_more();
    }
    return false;
}

} // namespace

HelperEnding run_helper(std::vector<std::string> command, std::chrono::seconds patience,
                        const std::function<bool(const std::string& log)>& may_go_on) {
    std::vector<char*> argv(command.size() + 1);
    for (size_t index = 0; index < command.size(); ++index)
        argv[index] = command[index].data();
    // VART tells the DPU's fingerprint only in a warning, which a user's settings may hide.
    const Handle<char*, g_strfreev> environment(
        g_environ_setenv(g_environ_setenv(g_get_environ(), "GLOG_minloglevel", "0", TRUE),
                         "GLOG_logtostderr", "1", TRUE));

    GPid helper = 0;
    int input = -1;
    int errors = -1;
    GlibError error;
    const auto flags =
        static_cast<GSpawnFlags>(G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_DO_NOT_REAP_CHILD);
    if (!g_spawn_async_with_pipes(nullptr, argv.data(), environment.get(), flags, nullptr, nullptr,
                                  &helper, &input, nullptr, &errors, error.out()))
        throw Error(Error::Kind::NotFound,
                    "Cannot start the helper that tries models out: ", error->message,
                    ". Install it beside the backend, and let this process run it.");
    const Handle<const int, close_descriptor> pipe(&errors);
    Handle<const int, close_descriptor> leash(&input);

    HelperEnding ending;
    const auto let_go = [&] {
        if (leash && may_go_on && may_go_on(ending.log))
            leash.reset();
    };
    if (read_to_end(errors, Clock::now() + patience, ending.log, let_go)) {
        ending.status = wait_for(helper);
    } else {
        kill(helper, SIGKILL);
        std::thread(wait_for, helper).detach();
    }
    ending.log = GlibString(g_utf8_make_valid(ending.log.c_str(), ending.log.size())).get();
    return ending;
}

} // namespace npu::dpu
