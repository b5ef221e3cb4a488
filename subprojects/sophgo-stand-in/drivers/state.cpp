#include "drivers/state.h"

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

namespace stand_in {

namespace {

constexpr uint64_t kMemoryEnd = 0xa000'0000;
/// Out of reach of the descriptors that freeing ION memory closes.
constexpr int kFirstOwnDescriptor = 700;

struct Shared {
    std::atomic<int> current;
    std::array<State, 2> states;
};

int open_file(const char* name, off_t size) {
    const std::string folder = setting("STATE");
    const int opened = folder.empty() ? memfd_create(name, 0)
                                      : open((folder + "/" + name).c_str(), O_RDWR | O_CREAT, 0600);
    const int file = fcntl(opened, F_DUPFD_CLOEXEC, kFirstOwnDescriptor);
    close(opened);
    if (file < 0 || ftruncate(file, size) != 0)
        misuse("cannot make its files");
    return file;
}

/// Byte 0 of the state's file is locked for a call, and the next ones for each open device.
struct Process {
    Process() {
        pthread_atfork([] { process().threads.lock(); }, [] { process().threads.unlock(); },
                       [] { new (&process().threads) std::recursive_mutex; });
    }

    static Process& process() {
        static Process& instance = *new Process;
        return instance;
    }

    bool lock(int command, int offset, short type) const {
        struct flock range {};
        range.l_type = type;
        range.l_start = offset;
        range.l_len = 1;
        while (fcntl(file, command, &range) != 0) {
        }
        return range.l_type != F_UNLCK;
    }

    bool is_open(Device device) const {
        const int index = static_cast<int>(device);
        return has_open[index] || lock(F_GETLK, 1 + index, F_WRLCK);
    }

    int file = open_file("state", sizeof(Shared));
    int memory = open_file("memory", kMemoryEnd);
    Shared* shared = static_cast<Shared*>(
        mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
    std::recursive_mutex threads;
    std::array<bool, 3> has_open{};
    int depth = 0;
    State* state = nullptr;
};

Process& process() {
    return Process::process();
}

void reset_closed_devices(State& state) {
    if (state.has_program)
        return;
    if (state.input.width != 0 && !process().is_open(Device::Input)) {
        stop_capture();
        state.input = {};
    }
    if (state.output.has_layer && !process().is_open(Device::Output))
        stop_output();
    if (state.system_is_started && !process().is_open(Device::System)) {
        state.system_is_started = false;
        for (VpssGroup& group : state.groups)
            group.is_bound = false;
    }
}

void set_open(Device device, bool is_open) {
    const Call call;
    const int index = static_cast<int>(device);
    process().has_open[index] = is_open;
    process().lock(F_SETLKW, 1 + index, is_open ? F_RDLCK : F_UNLCK);
}

} // namespace

std::string setting(const char* name, const char* otherwise) {
    const char* value = std::getenv((std::string("SOPHGO_STAND_IN_") + name).c_str());
    return value ? value : otherwise;
}

bool has_fault(const char* name) {
    return setting("FAULT") == name;
}

void misuse(const char* text) {
    std::fprintf(stderr, "Sophgo stand-in: %s\n", text);
    std::abort();
}

uint64_t now_us() {
    using namespace std::chrono;
    return duration_cast<microseconds>(steady_clock::now().time_since_epoch()).count();
}

Call::Call() : threads_(process().threads) {
    Process& self = process();
    if (self.depth++ > 0)
        return;
    self.lock(F_SETLKW, 0, F_WRLCK);
    const int current = self.shared->current;
    self.state = &(self.shared->states[1 - current] = self.shared->states[current]);
    if (self.state->salt == 0) {
        self.state->salt = (now_us() | 1) << 32;
        if (!setting("PROGRAM").empty())
            run_camera_program();
    }
    reset_closed_devices(*self.state);
}

Call::~Call() {
    Process& self = process();
    if (--self.depth > 0)
        return;
    self.shared->current = 1 - self.shared->current;
    self.lock(F_SETLKW, 0, F_UNLCK);
}

State* Call::operator->() const {
    return process().state;
}

Status Call::refuse(uint32_t status, const char* why) const {
    ++process().state->counts.refused;
    std::fprintf(stderr, "Sophgo stand-in refuses: %s\n", why);
    return static_cast<Status>(status);
}

void open_device(Device device) {
    set_open(device, true);
}

void close_device(Device device) {
    set_open(device, false);
}

int memory_file() {
    return process().memory;
}

uint8_t* memory_at(uint64_t physical, size_t size) {
    static auto* const all = static_cast<uint8_t*>(mmap(
        nullptr, kMemoryEnd, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, memory_file(), 0));
    const Call call;
    for (const Allocation& block : call->allocations) {
        if (physical >= block.address && physical + size <= block.address + block.size)
            return all + physical;
    }
    misuse("memory that is not allocated was used");
}

void count(Work work) {
    ++Call()->counts.work[static_cast<int>(work)];
}

} // namespace stand_in
