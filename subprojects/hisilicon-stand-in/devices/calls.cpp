// Takes the C library's place for the board's devices, and passes all else on.

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdarg>

#include <dlfcn.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

#include "devices/devices.h"

using namespace stand_in;

namespace {

constexpr std::string_view kDevices[] = {"sys", "mmz_userdev", "vb", "vpss", "vgs",
                                         "ive", "venc",        "vo", "hdmi", "nnie"};

/// The 32-bit libraries give mmap() an address above 2 GiB as a negative offset.
using Offset = std::conditional_t<kIs64Bits, uint64_t, uint32_t>;

Device& device_of(int descriptor) {
    static auto& all = *new std::array<Device, 1025>;
    return all[descriptor >= 0 && descriptor < 1024 ? descriptor : 1024];
}

template <typename Function>
Function* next(Function* /*ours*/, const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

int open_either(int (*real)(const char*, int, ...), const char* path, int flags, int mode) {
    const std::string_view whole = path;
    const std::string name(whole.substr(whole.rfind("/dev/", 0) == 0 ? 5 : whole.size()));
    if (std::find(std::begin(kDevices), std::end(kDevices), name) == std::end(kDevices))
        return real(path, flags, mode);
    if (has_fault("no-drivers") || has_fault("no-" + name + "-driver")) {
        errno = ENOENT;
        return -1;
    }
    const int descriptor = eventfd(0, EFD_CLOEXEC);
    device_of(descriptor) = {name, 0};
    return descriptor;
}

void* map_device(const Device& device, uint64_t physical, size_t size) {
    if (has_fault("no-memory-access"))
        return MAP_FAILED;
    // The encoder's output is not cached.
    return device.name == "venc" ? sys::device_view(physical, 1) : sys::map(physical, size);
}

/// So that the many calls of munmap() before the first device leave the board alone.
bool has_mapped = false;

} // namespace

// The C library declares these in its own way, so they get their names from the assembler.
#define REPLACES(name) __asm__(name) __attribute__((visibility("default")))

int open_file(const char* path, int flags, ...) REPLACES("open");
int open_large_file(const char* path, int flags, ...) REPLACES("open64");
int close_file(int descriptor) REPLACES("close");
int control(int descriptor, unsigned long request, void* argument) REPLACES("ioctl");
void* map(void* at, size_t size, int access, int flags, int descriptor, Offset offset)
    REPLACES("mmap");
void* map_large(void* at, size_t size, int access, int flags, int descriptor, uint64_t offset)
    REPLACES("mmap64");
int unmap(void* at, size_t size) REPLACES("munmap");

int open_file(const char* path, int flags, ...) {
    static const auto real = next(open_file, "open");
    va_list rest;
    va_start(rest, flags);
    const int mode = va_arg(rest, int);
    va_end(rest);
    return open_either(real, path, flags, mode);
}

int open_large_file(const char* path, int flags, ...) {
    static const auto real = next(open_large_file, "open64");
    va_list rest;
    va_start(rest, flags);
    const int mode = va_arg(rest, int);
    va_end(rest);
    return open_either(real, path, flags, mode);
}

int close_file(int descriptor) {
    static const auto real = next(close_file, "close");
    device_of(descriptor) = {};
    return real(descriptor);
}

int control(int descriptor, unsigned long request, void* argument) {
    static const auto real = next(control, "ioctl");
    Device& device = device_of(descriptor);
    return device.name.empty() ? real(descriptor, request, argument)
                               : serve(device, request, argument);
}

void* map(void* at, size_t size, int access, int flags, int descriptor, Offset offset) {
    static const auto real = next(map, "mmap");
    return device_of(descriptor).name.empty()
               ? real(at, size, access, flags, descriptor, offset)
               : map_large(at, size, access, flags, descriptor, offset);
}

void* map_large(void* at, size_t size, int access, int flags, int descriptor, uint64_t offset) {
    static const auto real = next(map_large, "mmap64");
    const Device& device = device_of(descriptor);
    if (device.name.empty())
        return real(at, size, access, flags, descriptor, offset);
    has_mapped = true;
    return map_device(device, offset, size);
}

int unmap(void* at, size_t size) {
    static const auto real = next(unmap, "munmap");
    return has_mapped && (sys::is_device_view(at) || sys::unmap(at)) ? 0 : real(at, size);
}
