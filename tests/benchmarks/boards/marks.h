#pragma once

namespace npu::bench {

/// A mark is the system call getpid with this as its first argument, and as its second 1 to start
/// counting or 0 to stop.
inline constexpr long kMark = 0x6e7075;

} // namespace npu::bench
