#include "backends/nnie/media_memory.h"

#include <algorithm>
#include <cstring>

#include "backends/nnie/sdk.h"
#include "npu/error.h"

namespace npu::nnie {

MediaMemory::MediaMemory(uint64_t size, std::string_view purpose, std::string_view advice)
    : size_(size) {
    if (size <= UINT32_MAX) {
        const abi::Status status = sdk().allocate(&physical_, &mapped_, "gst-npu", nullptr, size);
        if (status == abi::kSuccess)
            return;
        if (is(status, abi::Fault::NotReady))
            check(status, "reserve media memory");
    }
    throw Error(Error::Kind::Runtime, "Media memory (MMZ) is exhausted: ", purpose, " needs ",
                (size + 1023) / 1024, " KiB in one piece. See what holds it in /proc/media-mem. ",
                advice);
}

// Delegating has the destructor free the block if the flush throws.
MediaMemory::MediaMemory(uint64_t size, std::string_view content, std::string_view purpose,
                         std::string_view advice)
    : MediaMemory(size, purpose, advice) {
    char* rest = std::copy(content.begin(), content.end(), static_cast<char*>(mapped_));
    std::memset(rest, 0, size - content.size());
    // Otherwise the cache would write these lines back at some later time, over NNIE's work.
    flush(whole());
}

MediaMemory::~MediaMemory() {
    sdk().free(physical_, mapped_);
}

std::byte* MediaMemory::data(const Extent& extent) const {
    return static_cast<std::byte*>(mapped_) + extent.offset;
}

abi::Memory MediaMemory::address(const Extent& extent) const {
    return {physical_ + extent.offset, reinterpret_cast<uintptr_t>(data(extent)),
            static_cast<uint32_t>(extent.size)};
}

void MediaMemory::flush(const Extent& extent) const {
    check(sdk().flush(physical_ + extent.offset, data(extent), extent.size), "flush the cache");
}

} // namespace npu::nnie
