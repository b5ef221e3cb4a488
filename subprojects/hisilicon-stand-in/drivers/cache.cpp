// Mappings behind a write-back cache that is as unkind as a real one may be: it holds every line,
// and moves none until it is flushed.

#include <map>

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "drivers/state.h"

namespace stand_in {

namespace {

constexpr uint64_t kLine = 64;
constexpr uint64_t kPage = 4096;
constexpr uint8_t kStale = 0xa5;

struct Mapping {
    uint64_t physical;
    std::vector<uint8_t> as_loaded; ///< A line of the cache that differs from this is dirty.
};

/// By the start of their first page. A Call guards them.
std::map<uint8_t*, Mapping, std::less<>>& mappings() {
    static auto& all = *new std::map<uint8_t*, Mapping, std::less<>>;
    return all;
}

auto find(const void* mapped) {
    const auto* byte = static_cast<const uint8_t*>(mapped);
    auto found = mappings().upper_bound(byte);
    if (found == mappings().begin())
        return mappings().end();
    --found;
    return byte < found->first + found->second.as_loaded.size() ? found : mappings().end();
}

} // namespace

void* sys::map(uint64_t physical, uint64_t size) {
    const Call call;
    const uint64_t first = physical / kPage * kPage;
    const size_t length = (physical + size - first + kPage - 1) / kPage * kPage;
    if (!device_view(first, length))
        misuse("a mapping is not within one allocation");
    auto* cache = static_cast<uint8_t*>(
        mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    std::memset(cache, kStale, length);
    mappings()[cache] = {first, std::vector<uint8_t>(length, kStale)};
    count("mappings");
    return cache + (physical - first);
}

bool sys::unmap(void* mapped) {
    const Call call;
    const auto found = find(mapped);
    if (found == mappings().end())
        return false;
    // The mocked devices replace munmap().
    syscall(SYS_munmap, found->first, found->second.as_loaded.size());
    mappings().erase(found);
    return true;
}

void sys::flush(uint64_t physical, void* mapped, uint64_t size) {
    const Call call;
    const auto found = find(mapped);
    if (physical_of(mapped) != physical || !device_view(physical, size) ||
        physical + size > found->second.physical + found->second.as_loaded.size())
        misuse("a flush was not within one mapping, or its two addresses differ");
    if (has_fault("lost-flush", count("flushes")))
        return;
    auto& [cache, mapping] = *found;
    uint8_t* memory = device_view(mapping.physical, 1);
    const bool is_streamers = allocation_at(physical, size)->is_streamers;
    const uint64_t offset = physical - mapping.physical;
    int64_t written = 0;
    for (size_t at = offset / kLine * kLine; at < offset + size; at += kLine) {
        if (std::memcmp(cache + at, &mapping.as_loaded[at], kLine) == 0) {
            std::memcpy(cache + at, memory + at, kLine);
        } else {
            if (is_streamers)
                misuse("a frame of the streamer's was written to");
            std::memcpy(memory + at, cache + at, kLine);
            written += kLine;
        }
        std::memcpy(&mapping.as_loaded[at], cache + at, kLine);
    }
    count("bytes-written", written);
}

uint64_t sys::physical_of(const void* mapped) {
    const Call call;
    const auto found = find(mapped);
    return found == mappings().end()
               ? 0
               : found->second.physical + (static_cast<const uint8_t*>(mapped) - found->first);
}

void* sys::mapping_of(uint64_t physical) {
    const Call call;
    for (const auto& [cache, mapping] : mappings()) {
        if (physical - mapping.physical < mapping.as_loaded.size())
            return cache + (physical - mapping.physical);
    }
    return nullptr;
}

} // namespace stand_in
