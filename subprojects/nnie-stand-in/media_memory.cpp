// Media memory behind a write-back cache that is as unkind as a real one may be: it holds every
// line, and moves none until it is flushed.

#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "board.h"
#include "interface.h"

namespace stand_in {

namespace {

constexpr uint64_t kLineSize = 64;
constexpr uint64_t kPageSize = 4096;
constexpr uint8_t kLeftovers = 0xa5;

struct Block {
    explicit Block(size_t size)
        : memory(size, kLeftovers), cache(size, kLeftovers), as_loaded(size, kLeftovers) {}

    std::vector<uint8_t> memory;
    std::vector<uint8_t> cache;     ///< What the program's pointer reaches.
    std::vector<uint8_t> as_loaded; ///< A line of the cache that differs from this is dirty.
    int users = 0;

    void flush_line(uint64_t at) {
        if (std::memcmp(&cache[at], &as_loaded[at], kLineSize) != 0)
            std::memcpy(&memory[at], &cache[at], kLineSize);
        else
            std::memcpy(&cache[at], &memory[at], kLineSize);
        std::memcpy(&as_loaded[at], &cache[at], kLineSize);
    }
};

std::mutex mutex;
std::map<uint64_t, Block> blocks;
// Beyond 32 bits, and never used twice, so that a truncated or stale address finds nothing.
uint64_t next_address = uint64_t{1} << 32;

struct Place {
    Block* block = nullptr;
    uint64_t offset = 0;
};

Place find(uint64_t physical, uint64_t size) {
    const auto after = blocks.upper_bound(physical);
    if (after == blocks.begin())
        return {};
    auto& [start, block] = *std::prev(after);
    return physical - start + size <= block.memory.size() ? Place{&block, physical - start}
                                                          : Place{};
}

int64_t capacity() {
    const std::string kib = setting("MMZ_KIB");
    return 1024 * (kib.empty() ? 384 * 1024 : std::stoll(kib));
}

} // namespace

uint8_t* device_view(uint64_t physical, uint64_t size) {
    const std::lock_guard lock(mutex);
    const Place place = find(physical, size);
    return place.block ? &place.block->memory[place.offset] : nullptr;
}

void add_users(uint64_t physical, int change) {
    const std::lock_guard lock(mutex);
    find(physical, 1).block->users += change;
}

extern "C" {

Status HI_MPI_SYS_MmzAlloc_Cached(uint64_t* physical, void** mapped, const char* /*name*/,
                                  const char* /*zone*/, uint32_t size) {
    if (has_fault("no-drivers"))
        return kSystemNotReady;
    const std::lock_guard lock(mutex);
    const int64_t rounded = (size + kPageSize - 1) / kPageSize * kPageSize;
    if (size == 0 || count("bytes", 0) + rounded > capacity())
        return -1;

    *physical = next_address;
    *mapped = blocks.emplace(*physical, rounded).first->second.cache.data();
    next_address += rounded + kPageSize;
    count("allocations");
    count("blocks");
    count("bytes", rounded);
    return 0;
}

Status HI_MPI_SYS_MmzFree(uint64_t physical, void* mapped) {
    const std::lock_guard lock(mutex);
    const auto found = blocks.find(physical);
    if (found == blocks.end() || found->second.cache.data() != mapped)
        misuse("media memory was freed twice, or by a wrong address");
    if (found->second.users > 0)
        misuse("media memory was freed while it held a loaded model or an added task buffer");
    count("blocks", -1);
    count("bytes", -static_cast<int64_t>(found->second.memory.size()));
    blocks.erase(found);
    return 0;
}

Status HI_MPI_SYS_MmzFlushCache(uint64_t physical, void* mapped, uint32_t size) {
    const std::lock_guard lock(mutex);
    const auto [block, offset] = find(physical, size);
    if (!block || &block->cache[offset] != mapped)
        misuse("a flush was not within one block, or its two addresses differ");
    if (has_fault("lost-flush", count("flushes")))
        return 0;
    for (uint64_t at = offset / kLineSize * kLineSize; at < offset + size; at += kLineSize)
        block->flush_line(at);
    return 0;
}

} // extern "C"

} // namespace stand_in
