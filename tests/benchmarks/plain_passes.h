#pragma once

#include <cstddef>
#include <cstdint>

namespace npu::bench {

/// The floor for a decoder: the greatest value, found with the vectors that Highway dispatches to.
/// There must be at least a vector of values, and a multiple of four.
float plain_pass(const float* values, size_t count);
int32_t plain_pass(const int32_t* values, size_t count);
int8_t plain_pass(const int8_t* values, size_t count);
/// The same for an even number of runs that start `step` values apart.
int8_t plain_pass(const int8_t* values, size_t length, size_t runs, size_t step);

} // namespace npu::bench
