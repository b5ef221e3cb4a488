#pragma once

#include "boards/hisilicon/abi.h"

// The intelligent video engine, which converts colours from memory to memory.

namespace npu::board::hisilicon {

/// Media memory outside the pools, which the kernel frees when the process ends.
class Scratch {
public:
    explicit Scratch(uint32_t size);
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    uint64_t physical() const { return physical_; }
    uint8_t* bytes() const { return static_cast<uint8_t*>(mapped_); }
    /// Lets the hardware see what the CPU has written, and the CPU what the hardware has.
    void flush() const;

private:
    uint64_t physical_ = 0;
    void* mapped_ = nullptr;
    uint32_t size_;
};

/// Three planes with one stride.
struct RgbPlanes {
    std::array<uint64_t, 3> addresses; ///< Of red, green and blue.
    uint32_t stride;
};

class Ive {
public:
    static constexpr Size kLeast{64, 64};
    static constexpr Size kMost{1920, 1080};

    /// Throws if the library or the driver is missing.
    Ive();

    /// The YUV frames are NV21. Both return when the pixels are written.
    void to_rgb(const FrameLayout& from, const RgbPlanes& to) const;
    /// To BT.601.
    void to_yuv(const RgbPlanes& from, const FrameLayout& to) const;

private:
    abi::IveImage image_of(const RgbPlanes& planes, const Size& size) const;

    bool puts_blue_first_ = false;
};

} // namespace npu::board::hisilicon
