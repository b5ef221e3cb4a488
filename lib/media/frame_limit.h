#pragma once

namespace npu {

/// In pixels. It holds a 100-megapixel still, and keeps a plane's offsets within an int.
inline constexpr int kMaxFrameSide = 16384;

} // namespace npu
