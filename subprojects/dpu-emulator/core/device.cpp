#include "core/device.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <stdexcept>
#include <thread>

#include <unistd.h>

namespace dpu_emulator {

namespace {

using Clock = std::chrono::steady_clock;

constexpr int8_t kGarbage = 0x5A;

std::string text_of(const std::string& name) {
    const char* text = std::getenv(("DPU_EMULATOR_" + name).c_str());
    return text ? text : "";
}

uint64_t number_of(const std::string& name, uint64_t otherwise, uint64_t least, uint64_t most) {
    const std::string text = text_of(name);
    char* end = nullptr;
    const uint64_t number = text.empty() ? otherwise : std::strtoull(text.c_str(), &end, 0);
    if ((end && *end != '\0') || number < least || number > most)
        throw std::runtime_error("DPU_EMULATOR_" + name + " must be a number from " +
                                 std::to_string(least) + " to " + std::to_string(most));
    return number;
}

long long microseconds_of(Clock::time_point time) {
    return std::chrono::duration_cast<std::chrono::microseconds>(time.time_since_epoch()).count();
}

std::atomic<int> reservations{0};

struct Cores {
    std::mutex mutex;
    std::vector<Clock::time_point> busy_until = std::vector<Clock::time_point>(settings().cores);
    int runs = 0;
    std::ofstream trace{settings().trace, std::ios::app};
};

} // namespace

const Settings& settings() {
    static const Settings chosen{static_cast<int>(number_of("CORES", 1, 0, 16)),
                                 static_cast<int>(number_of("BATCH", 1, 1, 16)),
                                 number_of("FINGERPRINT", 0, 0, UINT64_MAX),
                                 static_cast<int>(number_of("RUNNERS", 1000, 0, 1000)),
                                 static_cast<int>(number_of("RUN_MS", 0, 0, 1'000'000)),
                                 static_cast<int>(number_of("HANG_AT", 0, 0, 1'000'000)),
                                 number_of("REPLAY", 0, 0, 1) == 1,
                                 text_of("TRACE"),
                                 text_of("LOCK").empty() ? "DPU_0" : text_of("LOCK"),
                                 text_of("HANG_ON")};
    return chosen;
}

const char* missing_firmware(const char* variable) {
    const char* path = std::getenv(variable);
    return path && access(path, R_OK) != 0 ? path : nullptr;
}

Reservation::Reservation() {
    if (reservations >= settings().runners)
        throw std::runtime_error("the emulated DPU is out of memory");
    ++reservations;
}

Reservation::~Reservation() {
    --reservations;
}

bool run_on_core(int core, const std::function<void()>& compute) {
    static Cores cores;
    std::unique_lock lock(cores.mutex);
    if (++cores.runs == settings().hang_at)
        return false;
    auto& times = cores.busy_until;
    if (core == kAnyCore)
        core = std::min_element(times.begin(), times.end()) - times.begin();
    const auto start = std::max(Clock::now(), times.at(core));
    const auto end = times[core] = start + std::chrono::milliseconds(settings().run_ms);
    cores.trace << getpid() << ' ' << core << ' ' << microseconds_of(start) << ' '
                << microseconds_of(end) << '\n'
                << std::flush;
    lock.unlock();

    compute();
    std::this_thread::sleep_until(end);
    return true;
}

void CachedMemory::require_inside(size_t offset, size_t count) const {
    if (offset > size() || count > size() - offset)
        throw std::out_of_range("a sync reaches beyond one batch item");
}

void CachedMemory::flush(size_t offset, size_t count) {
    require_inside(offset, count);
    std::copy_n(cpu() + offset, count, device() + offset);
}

void CachedMemory::invalidate(size_t offset, size_t count) {
    require_inside(offset, count);
    std::copy_n(device() + offset, count, cpu() + offset);
}

void CachedMemory::spoil() {
    std::fill(cpu_.begin(), cpu_.end(), kGarbage);
    std::fill(device_.begin(), device_.end(), kGarbage);
}

} // namespace dpu_emulator
