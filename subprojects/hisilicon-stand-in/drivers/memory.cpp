// The zone of media memory.

#include <algorithm>
#include <csignal>

#include <unistd.h>

#include "drivers/state.h"

namespace stand_in {

namespace {

/// Beyond 32 bits where the chip has them, and else beyond 31, so that a narrow variable shows.
constexpr uint64_t kStart = kIs64Bits ? 0x1'8800'0000 : 0x8800'0000;
constexpr uint64_t kSpan = 512 << 20;
constexpr uint64_t kPage = 4096;
constexpr uint8_t kLeftovers = 0xa5;

uint8_t* at(uint64_t physical) {
    static auto* const all = static_cast<uint8_t*>(map_file("memory", kSpan));
    return all + (physical - kStart);
}

bool has_room(uint64_t size) {
    const Call call;
    for (const Allocation& other : call->allocations)
        size += other.is_streamers ? 0 : other.size;
    return size <= 1024 * std::stoull(setting("MMZ_KIB", "393216"));
}

/// It goes round the zone, so that a stale address seldom finds anything.
uint64_t find_gap(uint64_t size) {
    const Call call;
    for (size_t tries = 0; tries <= 2 * call->allocations.size(); ++tries) {
        const uint64_t start = kStart + (call->next_offset + size > kSpan ? 0 : call->next_offset);
        uint64_t end = 0;
        for (const Allocation& other : call->allocations) {
            if (other.address < start + size && start < other.address + other.size)
                end = std::max(end, other.address + other.size);
        }
        call->next_offset = (end == 0 ? start + size : end) + kPage - kStart;
        if (end == 0)
            return start;
    }
    return 0;
}

Allocation* find(uint64_t physical, uint64_t size) {
    const Call call;
    for (Allocation& one : call->allocations) {
        if (one.size > 0 && physical >= one.address && physical + size <= one.address + one.size)
            return &one;
    }
    return nullptr;
}

} // namespace

void free_the_dead() {
    const Call call;
    for (Allocation& one : call->allocations) {
        if (one.process != 0 && kill(one.process, 0) != 0)
            one = {};
    }
}

uint64_t allocate_for(int process, uint64_t size, bool is_streamers) {
    const Call call;
    free_the_dead();
    size = (size + kPage - 1) / kPage * kPage;
    const uint64_t address = size > 0 && (is_streamers || has_room(size)) ? find_gap(size) : 0;
    for (Allocation& one : call->allocations) {
        if (one.size == 0 && address != 0) {
            one = {address, size, process, 0, is_streamers};
            std::fill_n(at(address), size, kLeftovers);
            return address;
        }
    }
    return 0;
}

void free_allocation(uint64_t address) {
    const Call call;
    Allocation* found = find(address, 1);
    if (!found || found->address != address)
        misuse("media memory was freed twice, or by a wrong address");
    if (found->users > 0)
        misuse("media memory was freed while it held a loaded model or an added task buffer");
    *found = {};
}

const Allocation* allocation_at(uint64_t physical, uint64_t size) {
    return find(physical, size);
}

uint64_t sys::allocate(uint32_t size) {
    const uint64_t address = allocate_for(getpid(), size);
    count("allocations", address != 0 ? 1 : 0);
    return address;
}

void sys::free(uint64_t physical) {
    free_allocation(physical);
}

uint8_t* sys::device_view(uint64_t physical, uint64_t size) {
    return find(physical, size) ? at(physical) : nullptr;
}

bool sys::is_device_view(const void* pointer) {
    return pointer >= at(kStart) && pointer < at(kStart + kSpan);
}

void sys::add_users(uint64_t physical, int change) {
    const Call call;
    find(physical, 1)->users += change;
}

} // namespace stand_in
