#include "backends/vart/device_claim.h"

#include <cerrno>
#include <map>
#include <mutex>

#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

namespace npu::xmodel {

namespace {

/// Closing any descriptor of a file drops the process's lock on it, so the claims share theirs.
struct LockFiles {
    std::mutex mutex;
    std::map<std::string, int> descriptors;
    int claims = 0;
};

LockFiles& lock_files() {
    // Never destroyed: a model may outlive main().
    static auto* const shared = new LockFiles;
    return *shared;
}

} // namespace

std::optional<pid_t> lock_or_find_holder(int file) {
    struct flock lock {};
    lock.l_type = F_WRLCK;
    while (fcntl(file, F_SETLK, &lock) != 0) {
        struct flock held = lock;
        if ((errno != EACCES && errno != EAGAIN) || fcntl(file, F_GETLK, &held) != 0)
            throw Error(Error::Kind::Runtime,
                        "Cannot lock VART's file in /tmp: ", g_strerror(errno),
                        ". Put /tmp on a file system that has locks.");
        if (held.l_type != F_UNLCK)
            return held.l_pid;
    }
    return std::nullopt;
}

Error dpu_is_held_by(pid_t holder) {
    return {Error::Kind::Runtime,
            holder > 0 ? concat("Process ", holder) : "A process in another container",
            " holds the DPU, and VART serves one process at a time. Stop it, or run all models "
            "in one process, as gst-npu run does."};
}

DeviceClaim::DeviceClaim(const std::vector<std::string>& paths) {
    LockFiles& shared = lock_files();
    const std::lock_guard lock(shared.mutex);
    for (const std::string& path : paths) {
        if (const auto known = shared.descriptors.find(path); known != shared.descriptors.end()) {
            files_.push_back(known->second);
        } else if (const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC); file >= 0) {
            shared.descriptors[path] = file;
            files_.push_back(file);
        }
    }
    ++shared.claims;
}

DeviceClaim::~DeviceClaim() {
    LockFiles& shared = lock_files();
    const std::lock_guard lock(shared.mutex);
    if (--shared.claims > 0)
        return;
    for (const auto& entry : shared.descriptors)
        close(entry.second);
    shared.descriptors.clear();
}

void DeviceClaim::take() const {
    for (const int file : files_) {
        if (const auto holder = lock_or_find_holder(file))
            throw dpu_is_held_by(*holder);
    }
}

} // namespace npu::xmodel
