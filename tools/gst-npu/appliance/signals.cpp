#include "appliance/signals.h"

#include <atomic>
#include <csignal>
#include <thread>

namespace npu::appliance {

namespace {

std::atomic<bool> wants_stop{false};
std::atomic<bool> wants_reload{false};

} // namespace

void catch_signals() {
    std::signal(SIGHUP, [](int) { wants_reload = true; });
    for (const int number : {SIGPIPE, SIGXFSZ})
        std::signal(number, SIG_IGN);
    for (const int number : {SIGINT, SIGTERM})
        std::signal(number, [](int) { wants_stop = true; });
}

void keep_running(Service& service) {
    while (!wants_stop) {
        if (wants_reload.exchange(false))
            service.reload();
        if (!service.step())
            return;
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    service.stop();
}

} // namespace npu::appliance
