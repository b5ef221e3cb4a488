// The media system, and its pools of video buffers.

#include <algorithm>
#include <chrono>

#include "drivers/state.h"

namespace stand_in {

namespace {

constexpr int kPoolShift = 16;

bool streamer_is_running() {
    return !has_fault("no-camera") && !has_fault("no-drivers");
}

/// OpenHarmony's SDK has the largest layout: 16 pools of 48 bytes, after 8 for the count.
bool has_only_one_pool(const char* config, size_t size) {
    return std::all_of(config + 8 + 48, config + size, [](char byte) { return byte == 0; });
}

Pool* find_pool(uint32_t pool) {
    const Call call;
    return pool < call->pools.size() && call->pools[pool].count > 0 ? &call->pools[pool] : nullptr;
}

} // namespace

Status sys::start() {
    const Call call;
    call->has_system = streamer_is_running() || call->has_pools;
    return call->has_system ? 0 : status_of(kSys, kIsNotReady);
}

bool sys::is_started() {
    return streamer_is_running() || Call()->has_system;
}

uint64_t sys::now() {
    using namespace std::chrono;
    // Not the system's clock, so that a caller cannot get by with that.
    return duration_cast<microseconds>(steady_clock::now().time_since_epoch() + 1h).count();
}

Status vb::configure(const void* config, size_t size) {
    if (streamer_is_running())
        misuse("the video buffer pools of a running camera were configured");
    if (!has_only_one_pool(static_cast<const char*>(config), size))
        misuse("whatever lay behind the video buffer pools was taken for more of them");
    if (has_fault("no-drivers"))
        return status_of(kVb, kIsNotReady);
    Call()->most_pools = get<uint32_t>(config, 0);
    return 0;
}

Status vb::start() {
    const Call call;
    call->has_pools = call->most_pools > 0;
    return call->has_pools ? 0 : status_of(kVb, kIsNotReady);
}

uint32_t vb::create_pool(uint64_t block_size, uint32_t count) {
    const Call call;
    if (!sys::is_started() || count == 0 || count > call->pools[0].blocks.size())
        return refuse(kVb, kBadParameter, "a pool without a system, or of a wrong count") |
               kInvalid;
    const size_t most =
        std::min<size_t>(call->pools.size(), streamer_is_running() ? SIZE_MAX : call->most_pools);
    for (uint32_t pool = 1; pool < most; ++pool) {
        if (call->pools[pool].count > 0)
            continue;
        const uint64_t address = allocate_for(0, block_size * count);
        if (address == 0)
            break;
        call->pools[pool] = {address, block_size, count, {}};
        return pool;
    }
    return kInvalid;
}

Status vb::destroy_pool(uint32_t id) {
    const Call call;
    Pool* pool = find_pool(id);
    if (!pool || id == 0)
        return refuse(kVb, kNotPermitted, "a pool was destroyed that is absent, or the streamer's");
    for (const Pool::Block& block : pool->blocks) {
        if (block.programs + block.drivers > 0)
            return refuse(kVb, kNotPermitted, "a pool was destroyed while its blocks are in use");
    }
    free_allocation(pool->address);
    *pool = {};
    return 0;
}

uint32_t vb::get_block(uint32_t id, uint64_t size) {
    const Call call;
    Pool* pool = find_pool(id);
    for (uint32_t index = 0; pool && size <= pool->block_size && index < pool->count; ++index) {
        if (Pool::Block& block = pool->blocks[index]; block.programs + block.drivers == 0) {
            block.programs = 1;
            return id << kPoolShift | index;
        }
    }
    return kInvalid;
}

Status vb::release_block(uint32_t handle) {
    const Call call;
    Pool::Block* block = find_block(address_of(handle));
    if (!block || block->programs == 0)
        return status_of(kVb, kNotPermitted);
    --block->programs;
    return 0;
}

uint32_t vb::block_at(uint64_t physical) {
    const Call call;
    for (uint32_t id = 0; id < call->pools.size(); ++id) {
        const Pool& pool = call->pools[id];
        if (physical - pool.address < pool.block_size * pool.count)
            return id << kPoolShift | (physical - pool.address) / pool.block_size;
    }
    return kInvalid;
}

uint64_t vb::address_of(uint32_t handle) {
    const Call call;
    const Pool* pool = find_pool(pool_of(handle));
    return pool ? pool->address + pool->block_size * (handle & 0xffff) : 0;
}

uint32_t vb::pool_of(uint32_t handle) {
    return handle >> kPoolShift;
}

Pool::Block* find_block(uint64_t physical) {
    const Call call;
    const uint32_t handle = vb::block_at(physical);
    return handle == kInvalid ? nullptr : &call->pools[vb::pool_of(handle)].blocks[handle & 0xffff];
}

} // namespace stand_in
