#pragma once

#include <cstddef>

namespace npu::test {

/// Smaller than any frame or tensor of these tests.
inline constexpr size_t kLargeBlock = 4096;

/// False with a C library whose allocator cannot be watched.
bool can_watch_heap();
/// How many large blocks the process has allocated, on any thread and through any library.
size_t large_allocations();
ptrdiff_t heap_bytes_in_use();

} // namespace npu::test
