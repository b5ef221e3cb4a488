#pragma once

#include "boards/board.h"
#include "boards/hisilicon/abi.h"

// Between the vendor's frame records and ours.

namespace npu::board::hisilicon {

constexpr uint32_t round_up(uint32_t value, uint32_t unit) {
    return (value + unit - 1) / unit * unit;
}

Colorimetry colors_of(const abi::VideoFrame& frame);
/// Whether the CPU can read the frame as it is.
bool is_plain(const abi::VideoFrame& frame);
/// Throws unless the frame is plain.
FrameLayout layout_of(const abi::VideoFrame& frame);
/// It asks the driver which pool the frame lies in, if any.
abi::VideoFrame record_of(const FrameLayout& layout);
/// `part` has an even size and an even x. If its y is odd, the chroma lies a row higher.
abi::VideoFrame part_of(abi::VideoFrame frame, const Rect& part);

/// For NV21 and NV12, which are all that the hardware takes.
FrameLayout layout_at(uint64_t address, const VideoMode& mode);
uint32_t block_size_of(const VideoMode& mode);

} // namespace npu::board::hisilicon
