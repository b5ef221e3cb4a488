// The TPU, which computes nothing, and the runtime's way to ION memory.

#include <array>

#include <sys/mman.h>
#include <unistd.h>

#include "devices/devices.h"

namespace stand_in {

Status serve_tpu(const Request& request) {
    const unsigned command = request.number & 0xff;
    if (request.device != "ion") {
        constexpr unsigned kWait = 6;
        if (command == kWait)
            put<int>(request.argument, 4, 0);
        return 0;
    }

    constexpr unsigned kQueryHeaps = 8;
    constexpr uint32_t kCarveOut = 2;
    if (command == kQueryHeaps) {
        put<uint32_t>(request.argument, 0, 1);
        if (auto* heap = get<char*>(request.argument, 8))
            put(heap, 32, std::array<uint32_t, 2>{kCarveOut, 0});
        return 0;
    }
    if (command != 0)
        request.unknown();
    // It ends with its descriptor, so it is kept apart from what the media drivers hold.
    static uint64_t next_address = 0x1000'0000;
    const uint64_t size = (get<uint64_t>(request.argument, 0) + 4095) / 4096 * 4096;
    const int block = memfd_create("tpu", MFD_CLOEXEC);
    put(request.argument, 16, block);
    put(request.argument, 24, next_address);
    next_address += size;
    return ftruncate(block, static_cast<off_t>(size));
}

} // namespace stand_in
