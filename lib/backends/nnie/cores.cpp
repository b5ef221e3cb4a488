#include "backends/nnie/cores.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "backends/nnie/sdk.h"
#include "base/parse.h"

namespace npu::nnie {

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Shared by all models of the process.
struct Load {
    std::mutex mutex;
    std::array<int, 2> turns{};
    uint32_t last_core = 1;
} load;

int turns_on(uint32_t core) {
    const std::lock_guard lock(load.mutex);
    return load.turns[core];
}

/// A signal interrupts even a query that does not block, while it waits for the driver's lock.
bool calls_for_another_query(abi::Status status) {
    return is(status, abi::Fault::QueryTimeout) ||
           (status == abi::kSystemCallFailed && errno == EINTR);
}

} // namespace

std::chrono::milliseconds task_timeout() {
    constexpr char kName[] = "GST_NPU_NNIE_TIMEOUT";
    const char* text = std::getenv(kName);
    return text ? std::chrono::milliseconds(parse_int(text, 1, 3'600'000, kName)) : 10s;
}

CoreTurn::CoreTurn(int core_count) {
    const std::lock_guard lock(load.mutex);
    const uint32_t other = (load.last_core + 1) % core_count;
    const uint32_t same = load.last_core % core_count;
    core_ = load.last_core = load.turns[other] <= load.turns[same] ? other : same;
    ++load.turns[core_];
}

CoreTurn::~CoreTurn() {
    const std::lock_guard lock(load.mutex);
    --load.turns[core_];
}

void CoreTurn::wait(abi::Task task, std::chrono::milliseconds timeout,
                    const std::string& action) const {
    const auto patience = timeout * turns_on(core_);
    const auto start = Clock::now();
    abi::Status fault = abi::kSuccess;
    // A blocking query cannot be given a deadline, and the driver's own is near a minute.
    for (;;) {
        const auto waited = Clock::now() - start;
        abi::Bool finished = 0;
        const abi::Status status = sdk().query(core_, task, &finished, 0);
        // The driver tells a core's fault to whoever asks next, whose own task may still be using
        // its buffers.
        if (is(status, abi::Fault::CoreTimeout) || is(status, abi::Fault::BadInstructions))
            fault = status;
        else if (!calls_for_another_query(status))
            check(status, action);
        if (finished || waited > patience)
            check(fault, action);
        if (finished)
            return;
        if (waited > patience)
            throw Error(Error::Kind::Runtime, "NNIE cannot ", action, ": core ", core_,
                        " is hung, with no answer in ", patience.count(), " ms. Reload the NNIE ",
                        "kernel module, or raise GST_NPU_NNIE_TIMEOUT if the model is that slow.");
        // Pauses in proportion cost a slow model few wake-ups, and a fast one little delay.
        std::this_thread::sleep_for(std::clamp<Clock::duration>(waited / 32, 100us, 5ms));
    }
}

} // namespace npu::nnie
