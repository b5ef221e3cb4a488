// The requests of the video input, the ISP, the MIPI receiver and the sensor's bus. The ISP gets no
// frame's statistics, so its algorithms start but never run.

#include <array>
#include <map>

#include <sys/eventfd.h>

#include "devices/devices.h"

namespace stand_in {

namespace {

/// In struct cvi_vi_ctx.
constexpr size_t kChannelCount = 4;
constexpr size_t kDeviceCount = 5;
constexpr size_t kChannelIsOn = 6;
constexpr size_t kDeviceIsOn = 13;
constexpr size_t kDeviceAttributes = 28;
constexpr size_t kPipeExists = 1648;

/// The kernel's own memory, which the ISP maps.
constexpr uint64_t kKernelMemory = 0x9f00'0000;
constexpr uint32_t kKernelBlock = 1 << 20;

enum IspCommand : uint32_t { kStatistics = 5, kShading = 17, kTuning = 19, kWideRange = 37 };

/// The oldest SDK maps nothing.
char unshared[2048];
char* shared = unshared;
int input_device = -1;
int i2c_address = 0;
int i2c_register = 0;

Status serve_isp(const Request& request) {
    char* given = get<char*>(request.argument, 40);
    const auto put_block = [&](size_t offset, int index) {
        put<uint64_t>(given, offset + 8, kKernelMemory + index * kKernelBlock);
        put(given, offset + 24, kKernelBlock);
    };
    switch (get<uint32_t>(request.argument, 0)) {
    case kTuning:
        for (int part = 0; part < 3; ++part)
            put<uint64_t>(given, 80 * part, kKernelMemory + part * kKernelBlock);
        break;
    case kShading:
    case kWideRange:
        put_block(0, 3);
        break;
    case kStatistics:
        // Two sets of nine blocks.
        for (int index = 0; index < 18; ++index)
            put_block(8 + index / 9 * 296 + index % 9 * 32, 4 + index % 9);
        break;
    default:
        break;
    }
    return 0;
}

} // namespace

void share_input_state(void* state, int device) {
    shared = static_cast<char*>(state);
    input_device = device;
}

Status serve_input(const Request& request) {
    const std::string_view caller = request.caller;
    char* given = get<char*>(request.argument, 24);
    if (caller == "vi_sdk_get_pipe_attr") {
        vi::get_pipe(given);
        return 0;
    }
    if (caller == "vi_sdk_set_dev_attr") {
        std::memcpy(shared + kDeviceAttributes, given, 128);
        return vi::set_device(given);
    }
    if (caller == "vi_sdk_get_dev_attr") {
        std::memcpy(given, shared + kDeviceAttributes, 128);
        return 0;
    }
    if (caller == "vi_sdk_enable_dev") {
        shared[kDeviceIsOn] = 1;
        ++shared[kDeviceCount];
        return vi::enable_device();
    }
    if (caller == "vi_sdk_create_pipe") {
        shared[kPipeExists] = 1;
        return vi::create_pipe(given);
    }
    static std::array<char, 40> channel_attributes;
    if (caller == "vi_sdk_set_chn_attr") {
        ++shared[kChannelCount];
        std::memcpy(channel_attributes.data(), given, channel_attributes.size());
        return vi::set_channel(given);
    }
    if (caller == "vi_sdk_get_chn_attr") {
        std::memcpy(given, channel_attributes.data(), channel_attributes.size());
        return 0;
    }
    if (caller == "vi_sdk_attach_vbpool")
        return vi::attach_pool(get<uint32_t>(given, 8));
    if (caller == "vi_get_dma_size") {
        put(request.argument, 40, vi::working_memory());
        return 0;
    }
    if (caller == "vi_sdk_enable_chn") {
        shared[kChannelIsOn] = 1;
        return vi::enable_channel();
    }
    if (caller == "vi_sdk_disable_chn") {
        shared[kChannelCount] = shared[kDeviceCount] = 0;
        eventfd_write(input_device, 1);
        return vi::disable_channel();
    }
    if (caller == "vi_sdk_destroy_pipe") {
        vi::destroy_pipe();
        return 0;
    }
    if (caller == "vi_sdk_start_pipe" || caller == "vi_sdk_disable_dev" ||
        caller == "vi_sdk_set_bypass_frm" || caller == "vi_sdk_disable_dis" ||
        caller == "vi_set_dma_buf_info")
        return 0;
    if (caller.substr(0, 6) == "vi_sdk")
        request.unknown();
    return serve_isp(request);
}

Status serve_receiver(const Request& request) {
    constexpr unsigned kSetAttributes = 1;
    return (request.number & 0xff) == kSetAttributes ? vi::set_receiver() : 0;
}

Status serve_i2c(const Request& request) {
    i2c_address = request.device == "i2c-2"
                      ? static_cast<int>(reinterpret_cast<uintptr_t>(request.argument))
                      : 0;
    return 0;
}

void write_i2c(const uint8_t* bytes, size_t size) {
    i2c_register = size >= 2 ? bytes[0] << 8 | bytes[1] : 0;
}

void read_i2c(uint8_t* bytes, size_t size) {
    // The chip ids of a GC4653, a GC2083 and an OV5647, by address and register.
    static const std::map<std::array<int, 2>, uint8_t> ids = {
        {{0x29, 0x03f0}, 0x46}, {{0x29, 0x03f1}, 0x53}, {{0x37, 0x03f0}, 0x20},
        {{0x37, 0x03f1}, 0x83}, {{0x36, 0x300a}, 0x56}, {{0x36, 0x300b}, 0x47}};
    const auto found = ids.find({i2c_address, i2c_register});
    std::memset(bytes, found != ids.end() ? found->second : 0, size);
}

} // namespace stand_in
