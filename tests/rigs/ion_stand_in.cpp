// Preloaded, this is a /dev/ion that gives out ION_STAND_IN_BLOCKS blocks and then has no more.
// With ION_STAND_IN_UNNAMED it is that of an earlier kernel, whose blocks have no names.

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <sys/syscall.h>
#include <unistd.h>

namespace {

constexpr int kCurrentFolder = -100;
constexpr uint32_t kQueryHeaps = 0xc0184908;
constexpr uint32_t kAllocate = 0xc0404900;
constexpr uint32_t kAllocateUnnamed = 0xc0204900;
constexpr uint32_t kCarveOutId = 3;

int fail(int reason) {
    errno = reason;
    return -1;
}

/// A heap has 13 words. The first one is of ordinary memory.
int list_heaps(const uint64_t* query) {
    auto* second = reinterpret_cast<uint32_t*>(query[1]) + 13;
    second[8] = 2;
    second[9] = kCarveOutId;
    return 0;
}

int allocate(int device, uint32_t* words) {
    static long blocks = std::strtol(std::getenv("ION_STAND_IN_BLOCKS"), nullptr, 10);
    if (words[2] != 1U << kCarveOutId)
        return fail(ENODEV);
    if (blocks-- <= 0) {
        std::fputs("ION stand-in: no room\n", stderr);
        return fail(ENOMEM);
    }
    words[4] = dup(device);
    return 0;
}

} // namespace

int open_file(const char* path, int flags, int mode) __asm__("open64");
int control(int device, uint32_t request, void* argument) __asm__("ioctl");

int open_file(const char* path, int flags, int mode) {
    const bool is_ion = std::strcmp(path, "/dev/ion") == 0;
    return syscall(SYS_openat, kCurrentFolder, is_ion ? "/dev/null" : path, flags, mode);
}

int control(int device, uint32_t request, void* argument) {
    if (request == kQueryHeaps)
        return list_heaps(static_cast<uint64_t*>(argument));
    if (request != kAllocate && request != kAllocateUnnamed)
        return syscall(SYS_ioctl, device, request, argument);
    const uint32_t known = std::getenv("ION_STAND_IN_UNNAMED") ? kAllocateUnnamed : kAllocate;
    return request == known ? allocate(device, static_cast<uint32_t*>(argument)) : fail(EINVAL);
}
