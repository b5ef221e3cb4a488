// ION memory, and the pools of blocks in it.

#include <algorithm>

#include <sys/mman.h>
#include <unistd.h>

#include "drivers/state.h"

namespace stand_in {

namespace {

constexpr uint64_t kIonStart = 0x8000'0000;
constexpr uint64_t kPage = 4096;
constexpr uint32_t kForeignPool = 0xfffffffd;

struct Found {
    int16_t* pooled = nullptr;
    ForeignBlock* foreign = nullptr;
    uint32_t pool = kForeignPool;

    explicit operator bool() const { return pooled || foreign; }
};

Found find_block(const Call& call, uint64_t address) {
    for (uint32_t id = 0; id < call->pools.size(); ++id) {
        Pool& pool = call->pools[id];
        const uint64_t offset = address - pool.address;
        if (pool.count > 0 && offset % pool.block_size == 0 &&
            offset / pool.block_size < pool.count)
            return {&pool.users[offset / pool.block_size], nullptr, id};
    }
    for (ForeignBlock& block : call->foreign_blocks) {
        if (block.users > 0 && block.address == address)
            return {nullptr, &block};
    }
    return {};
}

uint32_t add_pool(const Call& call, uint32_t block_size, uint32_t count, bool is_common) {
    const auto free = std::find_if(call->pools.begin(), call->pools.end(),
                                   [](const Pool& pool) { return pool.count == 0; });
    if (block_size == 0 || count == 0 || count > Pool().users.size() || free == call->pools.end())
        return call.refuse(pools::kInvalid, "a pool of no or too many blocks");
    const uint64_t address = ion::allocate(uint64_t{block_size} * count);
    if (address == 0)
        return pools::kInvalid;
    *free = {address, block_size, count, is_common, {}};
    return free - call->pools.begin();
}

} // namespace

uint64_t ion::allocate(uint64_t size) {
    const Call call;
    size = (size + kPage - 1) / kPage * kPage;
    auto& all = call->allocations;
    std::sort(all.begin(), all.end(), [](auto& a, auto& b) { return a.address < b.address; });
    uint64_t address = kIonStart;
    for (const Allocation& block : all) {
        if (block.address != 0 && block.address < address + size)
            address = block.address + block.size;
    }
    if (all[0].address != 0 ||
        address + size > kIonStart + (std::stoull(setting("ION_MB", "75")) << 20))
        return 0;
    all[0] = {address, size, memfd_create("ion", MFD_CLOEXEC)};
    return address;
}

Status ion::free(uint64_t address) {
    const Call call;
    for (Allocation& block : call->allocations) {
        if (block.address != address)
            continue;
        // Whoever calls: the kernel does not ask whose descriptor it was.
        close(block.descriptor);
        block = {};
        return 0;
    }
    misuse("memory was freed twice");
}

void hold(uint64_t address) {
    const Call call;
    if (const Found found = find_block(call, address)) {
        found.pooled ? ++*found.pooled : ++found.foreign->users;
        return;
    }
    for (ForeignBlock& block : call->foreign_blocks) {
        if (block.users == 0) {
            // The driver never drops its own share.
            block = {address, 2};
            return;
        }
    }
    misuse("blocks for foreign addresses pile up");
}

void let_go(uint64_t address) {
    const Call call;
    const Found found = find_block(call, address);
    if (!found || (found.pooled && *found.pooled == 0))
        misuse("a block was released twice");
    found.pooled ? --*found.pooled : --found.foreign->users;
}

Status pools::configure(uint32_t block_size, uint32_t count) {
    const Call call;
    if (call->members > 0)
        return 0;
    if (block_size == 0 || count == 0)
        return call.refuse(-1, "common pools of no blocks");
    call->common_pool = {block_size, count};
    return 0;
}

Status pools::join() {
    const Call call;
    const auto [block_size, count] = call->common_pool;
    if (call->members == 0 && count > 0 && add_pool(call, block_size, count, true) == kInvalid)
        return -1;
    ++call->members;
    return 0;
}

Status pools::leave() {
    const Call call;
    if (call->members == 0)
        return 0;
    if (--call->members > 0)
        return 0;
    for (Pool& pool : call->pools) {
        if (std::any_of(pool.users.begin(), pool.users.end(), [](int users) { return users > 0; }))
            misuse("the pools ended while a block was in use");
        if (pool.count > 0)
            ion::free(pool.address);
        pool = {};
    }
    call->foreign_blocks = {};
    return 0;
}

uint32_t pools::create(uint32_t block_size, uint32_t count) {
    const Call call;
    return call->members > 0 ? add_pool(call, block_size, count, false)
                             : call.refuse(kInvalid, "a pool before CVI_VB_Init");
}

Status pools::destroy(uint32_t id) {
    const Call call;
    if (id >= call->pools.size() || call->pools[id].count == 0)
        return call.refuse(-1, "destroying a pool that does not exist");
    Pool& pool = call->pools[id];
    if (std::any_of(pool.users.begin(), pool.users.end(), [](int users) { return users > 0; }))
        return call.refuse(-1, "destroying a pool whose blocks are in use");
    ion::free(pool.address);
    pool = {};
    return 0;
}

uint64_t pools::take(uint32_t id, uint32_t size) {
    const Call call;
    for (uint32_t index = 0; index < call->pools.size(); ++index) {
        Pool& pool = call->pools[index];
        if (!(id == kInvalid ? pool.is_common : id == index) || pool.block_size < size)
            continue;
        for (uint32_t block = 0; block < pool.count; ++block) {
            if (pool.users[block] == 0) {
                pool.users[block] = 1;
                return handle_at(pool.address + uint64_t{block} * pool.block_size);
            }
        }
    }
    return kInvalid;
}

Status pools::release(uint64_t handle) {
    let_go(describe(handle).address);
    return 0;
}

uint64_t pools::handle_at(uint64_t address) {
    const Call call;
    return find_block(call, address) ? address ^ call->salt : kInvalid;
}

pools::Block pools::describe(uint64_t handle) {
    const Call call;
    const uint64_t address = handle ^ call->salt;
    const Found found = find_block(call, address);
    if (!found)
        misuse("the kernel followed a stale pointer");
    return {address, found.pool,
            static_cast<uint32_t>(found.pooled ? *found.pooled : found.foreign->users)};
}

} // namespace stand_in
