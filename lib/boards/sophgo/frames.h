#pragma once

#include "boards/board.h"
#include "boards/sophgo/abi.h"

// Between the vendor's frame records and ours.

namespace npu::board::sophgo {

/// The driver's matrices have a gain of 1 and no offset, though it names them limited.
inline constexpr Colorimetry kColors{kBt601.kr, kBt601.kb, true};

constexpr uint32_t aligned(uint32_t bytes) {
    return (bytes + abi::kAlignment - 1) / abi::kAlignment * abi::kAlignment;
}

/// Nothing if the hardware lacks the format.
std::optional<abi::Format> number_of(PixelFormat format);

/// Throws if the CPU cannot read such a frame.
FrameLayout layout_of(const abi::VideoFrame& frame);
abi::VideoFrame record_of(const FrameLayout& layout);

/// As the driver lays a frame out in a block.
FrameLayout layout_at(uint64_t address, const VideoMode& mode);
uint32_t block_size_of(const VideoMode& mode);

} // namespace npu::board::sophgo
