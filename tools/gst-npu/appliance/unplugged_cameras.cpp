#include "appliance/unplugged_cameras.h"

#include <cstdio>
#include <mutex>
#include <set>

#include <poll.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "app/elements.h"
#include "base/handle.h"
#include "base/parse.h"

namespace npu::appliance {

namespace {

constexpr unsigned kVideo4LinuxMajor = 81;

std::mutex claims_mutex;
std::multiset<dev_t> claims;

/// One that is claimed may be closed at any moment, and its number given to another file.
bool is_unplugged_camera(int descriptor) {
    struct stat file {};
    pollfd state{descriptor, 0, 0};
    return fstat(descriptor, &file) == 0 && S_ISCHR(file.st_mode) &&
           major(file.st_rdev) == kVideo4LinuxMajor && claims.count(file.st_rdev) == 0 &&
           poll(&state, 1, 0) == 1 && (state.revents & POLLHUP);
}

void release_unplugged_cameras() {
    const Handle<FILE, std::fclose> nothing(std::fopen("/dev/null", "re"));
    const Handle<GDir, g_dir_close> entries(g_dir_open("/proc/self/fd", 0, nullptr));
    while (const char* entry = nothing && entries ? g_dir_read_name(entries.get()) : nullptr) {
        // Replaced and not closed, because its owner may yet close it.
        if (const int descriptor = to_int(entry).value_or(-1); is_unplugged_camera(descriptor))
            dup2(fileno(nothing.get()), descriptor);
    }
}

} // namespace

CameraClaim::CameraClaim(GstElement* pipeline) {
    const std::lock_guard lock(claims_mutex);
    for (const auto& source : app::sources_of(pipeline)) {
        struct stat file {};
        if (stat(app::string_property(source.get(), "device").c_str(), &file) == 0)
            claims.insert(devices_.emplace_back(file.st_rdev));
    }
}

CameraClaim::~CameraClaim() {
    const std::lock_guard lock(claims_mutex);
    for (const dev_t device : devices_)
        claims.erase(claims.find(device));
    release_unplugged_cameras();
}

} // namespace npu::appliance
