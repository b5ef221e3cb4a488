// Under XRT, VART locks /tmp/DPU_0 while a runner lives, and waits for ever for another process's
// lock. The helpers link this in place of the C library's lockf(). They share the DPU with their
// parent, which XRT allows, and give up at once if anyone else has it.

#include <fcntl.h>
#include <unistd.h>

#include "backends/dpu/trial.h"
#include "backends/vart/device_claim.h"
#include "base/handle.h"

namespace npu::xmodel {

namespace {

int lock_or_share(int file, int command) {
    if (command == F_ULOCK) {
        struct flock lock {};
        lock.l_type = F_UNLCK;
        return fcntl(file, F_SETLK, &lock);
    }
    try {
        if (const auto holder = lock_or_find_holder(file); holder && *holder != getppid())
            dpu::refuse(dpu_is_held_by(*holder));
    } catch (const Error& error) {
        dpu::refuse(error);
    }
    if (const GlibString path{g_file_read_link(concat("/proc/self/fd/", file).c_str(), nullptr)})
        dpu::announce_lock(path.get());
    return 0;
}

} // namespace

// The names come from the assembler, because the C library's header may rename one to the other.
[[gnu::visibility("default")]] int replaced_lockf(int file, int command) __asm__("lockf");
[[gnu::visibility("default")]] int replaced_lockf64(int file, int command) __asm__("lockf64");

int replaced_lockf(int file, int command) {
    return lock_or_share(file, command);
}

int replaced_lockf64(int file, int command) {
    return lock_or_share(file, command);
}

} // namespace npu::xmodel
