#pragma once

#include <cstddef>
#include <cstdint>

namespace npu::bench {

/// The floor for a decoder: the greatest value, found with this machine's widest vectors.
float plain_pass(const float* values, size_t count);
int32_t plain_pass(const int32_t* values, size_t count);
int8_t plain_pass(const int8_t* values, size_t count);

} // namespace npu::bench
