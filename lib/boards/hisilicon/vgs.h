#pragma once

#include "boards/hisilicon/abi.h"

// The video graphics system, which scales from memory to memory and unpacks what it reads.

namespace npu::board::hisilicon::vgs {

inline constexpr int kLeastSide = 32;

/// Whether it can scale between two even sizes.
bool reaches(const Size& from, const Size& to);

/// Returns when the pixels are written.
void scale(const abi::VideoFrame& from, const abi::VideoFrame& to);

} // namespace npu::board::hisilicon::vgs
