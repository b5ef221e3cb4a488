#pragma once

namespace npu::bench {

/// The target for ten usual jobs over one that is ten times as large. Linear work gives 1, less
/// what the larger job loses by outgrowing a cache. Quadratic work gives 0.1.
inline constexpr double kLinearGrowth = 1 / 1.5;

} // namespace npu::bench
