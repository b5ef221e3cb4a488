#pragma once

#include <string_view>

#include "backends/nnie/abi.h"

namespace npu::nnie {

/// Some bytes of a MediaMemory.
struct Extent {
    uint64_t offset = 0;
    uint64_t size = 0;
};

/// A block of the contiguous memory (MMZ) that NNIE works in. The CPU reaches it through its cache,
/// of which NNIE knows nothing.
class MediaMemory {
public:
    /// It begins with `content` and then zeros, flushed. `purpose` is for the error if it does not
    /// fit, and `advice` ends that.
    MediaMemory(uint64_t size, std::string_view content, std::string_view purpose,
                std::string_view advice);
    MediaMemory(const MediaMemory&) = delete;
    MediaMemory& operator=(const MediaMemory&) = delete;
    ~MediaMemory();

    Extent whole() const { return {0, size_}; }
    std::byte* data(const Extent& extent) const;
    abi::Memory address(const Extent& extent) const;

    /// Lets NNIE see what the CPU has written, and the CPU see what NNIE has.
    void flush(const Extent& extent) const;

private:
    MediaMemory(uint64_t size, std::string_view purpose, std::string_view advice);

    uint64_t physical_ = 0;
    void* mapped_ = nullptr;
    uint64_t size_;
};

} // namespace npu::nnie
