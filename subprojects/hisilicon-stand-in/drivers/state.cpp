#include "drivers/state.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

namespace stand_in {

namespace {

struct Shared {
    std::atomic<int> current;
    std::array<State, 2> states;
};

int open_file(const char* name) {
    const std::string folder = setting("STATE");
    return folder.empty() ? memfd_create(name, MFD_CLOEXEC)
                          : open((folder + "/" + name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

struct Process {
    int lock_file = open_file("lock");
    Shared* shared = static_cast<Shared*>(map_file("state", sizeof(Shared)));
    std::recursive_mutex threads;
    int depth = 0;
    State* state = nullptr;
};

Process& process() {
    static Process& instance = *new Process;
    return instance;
}

/// A board that outlives its processes is asked with the program `status` instead.
const struct LastWords {
    ~LastWords() {
        if (!setting("STATE").empty())
            return;
        const std::string figures = report();
        std::ofstream(setting("REPORT")) << figures;
        std::istringstream lines(figures);
        std::string name;
        for (int64_t value = 0; lines >> name >> value;) {
            if (name.rfind("held-", 0) == 0 && value != 0)
                note(std::to_string(value) + " " + name.substr(5) + " were never given back");
        }
    }
} kLastWords;

} // namespace

std::string setting(const char* name, const char* otherwise) {
    const char* value = std::getenv((std::string("HISILICON_STAND_IN_") + name).c_str());
    return value ? value : otherwise;
}

bool is_hi3559a() {
    return setting("CHIP") == "hi3559av100";
}

bool is_hi3519a() {
    return setting("CHIP") == "hi3519av100";
}

bool has_fault(std::string_view name, int64_t occasion) {
    const std::string fault = setting("FAULT");
    return fault == name || fault == std::string(name) + ':' + std::to_string(occasion);
}

int64_t count(const std::string& name, int64_t change) {
    const Call call;
    for (Figure& figure : call->figures) {
        if (figure.name[0] == 0)
            name.copy(figure.name, sizeof figure.name - 1);
        if (figure.name == name)
            return figure.value += change;
    }
    misuse("there are too many figures");
}

std::string report() {
    const Call call;
    free_the_dead();
    const auto many = [](const auto& all, auto test) {
        return std::count_if(all.begin(), all.end(), test);
    };
    int frames = 0;
    for (const Pool& pool : call->pools)
        frames += many(pool.blocks, [](auto block) { return block.programs + block.drivers > 0; });
    const Output& output = call->output;
    std::ostringstream text;
    text << "held-allocations "
         << many(call->allocations, [](auto& one) { return one.size > 0 && !one.is_streamers; })
         << "\nheld-frames " << frames << "\nheld-encoders "
         << many(call->encoders, [](auto& channel) { return channel.memory != 0; })
         << "\nheld-outputs " << output.is_device_on + output.is_layer_on + (output.hdmi_timing > 0)
         << "\nheld-depths " << call->streamer.has_changed_depth << "\n";
    for (const Figure& figure : call->figures) {
        if (figure.name[0] != 0)
            text << figure.name << ' ' << figure.value << '\n';
    }
    return text.str();
}

void note(const std::string& text) {
    std::fprintf(stderr, "HiSilicon stand-in: %s\n", text.c_str());
}

void misuse(const std::string& text) {
    note(text);
    std::abort();
}

Status refuse(Module module, uint32_t fault, const std::string& why) {
    count("refused");
    note(why);
    return status_of(module, fault);
}

void* map_file(const char* name, size_t size) {
    const int file = open_file(name);
    void* bytes = ftruncate(file, static_cast<off_t>(size)) != 0
                      ? MAP_FAILED
                      : mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        misuse("cannot make its files");
    return bytes;
}

Call::Call() : threads_(process().threads) {
    Process& self = process();
    if (self.depth++ > 0)
        return;
    while (flock(self.lock_file, LOCK_EX) != 0) {
    }
    const int current = self.shared->current;
    self.state = &(self.shared->states[1 - current] = self.shared->states[current]);
}

Call::~Call() {
    Process& self = process();
    if (--self.depth > 0)
        return;
    self.shared->current = 1 - self.shared->current;
    flock(self.lock_file, LOCK_UN);
}

State* Call::operator->() const {
    return process().state;
}

} // namespace stand_in
