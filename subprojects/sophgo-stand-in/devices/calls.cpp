// Takes the C library's place for the board's devices, and passes all else on.

#include <array>
#include <cerrno>
#include <cstdarg>
#include <cstdio>

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "devices/devices.h"

using namespace stand_in;

#define REAL(function) (reinterpret_cast<decltype(function)*>(dlsym(RTLD_NEXT, #function)))

namespace {

constexpr std::pair<const char*, Device> kCounted[] = {
    {"cvi-sys", Device::System}, {"cvi-vi", Device::Input}, {"cvi-vo", Device::Output}};

/// By descriptor, and empty for what is not a device of ours.
std::string& name_of(int descriptor) {
    static auto& names = *new std::array<std::string, 1025>;
    return names[descriptor >= 0 && descriptor < 1024 ? descriptor : 1024];
}

bool starts_with(std::string_view text, std::string_view start) {
    return text.substr(0, start.size()) == start;
}

bool is_board_device(std::string_view path) {
    return starts_with(path, "/dev/cvi") || starts_with(path, "/dev/i2c-") || path == "/dev/mem" ||
           path == "/dev/ion";
}

int open_board_device(const std::string& name) {
    if (starts_with(name, "cvi_vc_enc") && std::stoi(name.substr(10)) >= venc::kChannels) {
        errno = ENOENT;
        return -1;
    }
    const int descriptor =
        name == "mem" ? dup(memory_file()) : eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    name_of(descriptor) = name;
    for (const auto& [counted, device] : kCounted) {
        if (name == counted)
            open_device(device);
    }
    return descriptor;
}

Status serve(const Request& request) {
    constexpr std::pair<const char*, Status (*)(const Request&)> kDrivers[] = {
        {"cvi-base", serve_memory},      {"cvi-sys", serve_system},
        {"cvi-vpss", serve_vpss},        {"cvi_vc_enc", serve_encoder},
        {"cvi-vo", serve_output},        {"cvi-vi", serve_input},
        {"cvi-mipi-rx", serve_receiver}, {"i2c-", serve_i2c},
        {"cvi-tpu", serve_tpu},          {"ion", serve_tpu}};
    for (const auto& [name, driver] : kDrivers) {
        if (starts_with(request.device, name))
            return driver(request);
    }
    request.unknown();
}

} // namespace

void Request::unknown() const {
    std::fprintf(stderr, "Request 0x%x to /dev/%s, from %s\n", number, device.c_str(),
                 std::string(caller).c_str());
    misuse("that request is not known");
}

// The C libraries declare these differently, so they get their names from the assembler.
#define REPLACES(name) __asm__(name) __attribute__((visibility("default")))

int open_file(const char* path, int flags, ...) REPLACES("open");
int close_file(int descriptor) REPLACES("close");
int check_access(const char* path, int mode) REPLACES("access");
int describe_file(int descriptor, struct stat* status) REPLACES("fstat");
int control(int descriptor, unsigned long number, void* argument) REPLACES("ioctl");
void* map(void* at, size_t size, int access, int flags, int descriptor, off_t offset)
    REPLACES("mmap");
ssize_t read_file(int descriptor, void* bytes, size_t size) REPLACES("read");
ssize_t write_file(int descriptor, const void* bytes, size_t size) REPLACES("write");
int run_shell(const char* command) REPLACES("system");
void log_line(int priority, const char* format, ...) REPLACES("syslog");

int open_file(const char* path, int flags, ...) {
    static const auto real = REAL(open);
    va_list rest;
    va_start(rest, flags);
    const int mode = va_arg(rest, int);
    va_end(rest);
    return is_board_device(path) ? open_board_device(path + 5) : real(path, flags, mode);
}

int close_file(int descriptor) {
    static const auto real = REAL(close);
    const std::string name = std::move(name_of(descriptor));
    name_of(descriptor).clear();
    for (const auto& [counted, device] : kCounted) {
        if (name == counted)
            close_device(device);
    }
    return real(descriptor);
}

int check_access(const char* path, int mode) {
    // The emulator looks for the image's files when they are opened, but not here.
    if (starts_with(path, "/mnt/"))
        return close(open(path, O_RDONLY));
    return is_board_device(path) ? 0 : REAL(access)(path, mode);
}

int describe_file(int descriptor, struct stat* status) {
    static const auto real = REAL(fstat);
    const int result = real(descriptor, status);
    if (!name_of(descriptor).empty())
        status->st_mode = S_IFCHR | 0600;
    return result;
}

int control(int descriptor, unsigned long number, void* argument) {
    static const auto real = reinterpret_cast<decltype(control)*>(dlsym(RTLD_NEXT, "ioctl"));
    if (name_of(descriptor).empty())
        return real(descriptor, number, argument);
    Dl_info caller{};
    dladdr(__builtin_return_address(0), &caller);
    return serve({name_of(descriptor), static_cast<unsigned>(number), argument,
                  caller.dli_sname ? caller.dli_sname : ""});
}

void* map(void* at, size_t size, int access, int flags, int descriptor, off_t offset) {
    static const auto real = REAL(mmap);
    const std::string& name = name_of(descriptor);
    if (name == "mem")
        count(Work::Mapping);
    if (name.empty() || name == "mem")
        return real(at, size, access, flags, descriptor, offset);
    void* state = real(at, size, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (name == "cvi-vi")
        share_input_state(state, descriptor);
    return state;
}

ssize_t read_file(int descriptor, void* bytes, size_t size) {
    static const auto real = REAL(read);
    if (!starts_with(name_of(descriptor), "i2c-"))
        return real(descriptor, bytes, size);
    read_i2c(static_cast<uint8_t*>(bytes), size);
    return static_cast<ssize_t>(size);
}

ssize_t write_file(int descriptor, const void* bytes, size_t size) {
    static const auto real = REAL(write);
    if (!starts_with(name_of(descriptor), "i2c-"))
        return real(descriptor, bytes, size);
    write_i2c(static_cast<const uint8_t*>(bytes), size);
    return static_cast<ssize_t>(size);
}

/// CVI_SYS_Init writes the chip's registers with devmem, which must not reach this machine's.
int run_shell(const char* /*command*/) {
    return 0;
}

void log_line(int /*priority*/, const char* format, ...) {
    va_list values;
    va_start(values, format);
    if (!setting("SYSLOG").empty())
        std::vfprintf(stderr, format, values);
    va_end(values);
}
