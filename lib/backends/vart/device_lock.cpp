// Under XRT, VART locks /tmp/DPU_0 while a runner lives, and waits for ever for another process's
// lock. The helpers link this in place of the C library's lockf(). They share the DPU with their
// parent, which XRT allows, and give up at once if anyone else has it.

#include <cerrno>

#include <fcntl.h>
#include <unistd.h>

#include "backends/dpu/trial.h"

namespace npu::xmodel {

namespace {

[[noreturn]] void refuse_because_of(pid_t holder) {
    dpu::refuse(
        {Error::Kind::Runtime,
         holder > 0 ? concat("Process ", holder) : "A process in another container",
         " holds the DPU, and VART serves one process at a time. Stop it, or run all models "
         "in one process, as gst-npu run does."});
}

int lock_or_share(int file, int command) {
    struct flock lock {};
    lock.l_type = command == F_ULOCK ? F_UNLCK : F_WRLCK;
    while (fcntl(file, F_SETLK, &lock) != 0) {
        struct flock held = lock;
        if ((errno != EACCES && errno != EAGAIN) || fcntl(file, F_GETLK, &held) != 0)
            return -1;
        if (held.l_type == F_UNLCK)
            continue;
        if (held.l_pid == getppid())
            return 0;
        refuse_because_of(held.l_pid);
    }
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
