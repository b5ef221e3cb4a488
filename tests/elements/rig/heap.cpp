#include "rig/heap.h"

#include <atomic>
#include <cerrno>
#include <cstdlib>

#include <malloc.h>

#ifdef __has_feature
#define NPU_HAS_FEATURE(name) __has_feature(name)
#else
#define NPU_HAS_FEATURE(name) 0
#endif

namespace {

std::atomic<size_t> large_count{0};
std::atomic<ptrdiff_t> bytes_in_use{0};

[[maybe_unused]] void note_allocation(size_t size) {
    bytes_in_use += size;
    large_count += size >= npu::test::kLargeBlock;
}

} // namespace

#if defined(__SANITIZE_ADDRESS__) || NPU_HAS_FEATURE(address_sanitizer)

namespace {

bool libraries_are_loaded = false;

__attribute__((constructor)) void note_start() {
    libraries_are_loaded = true;
}

} // namespace

extern "C" {

void __lsan_ignore_object(const volatile void* block);
size_t __sanitizer_get_allocated_size(const volatile void* block);

void __sanitizer_malloc_hook(const volatile void* block, size_t size) {
    note_allocation(size);
    // GLib abandons its first table of quarks on purpose, with no stack to suppress it by.
    if (!libraries_are_loaded)
        __lsan_ignore_object(block);
}

void __sanitizer_free_hook(const volatile void* block) {
    bytes_in_use -= __sanitizer_get_allocated_size(block);
}
}

#elif defined(__GLIBC__) && !defined(__SANITIZE_THREAD__) && !NPU_HAS_FEATURE(thread_sanitizer)

namespace {

void* noted(void* block) {
    note_allocation(malloc_usable_size(block));
    return block;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
extern "C" {

void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* block, size_t size);
void* __libc_memalign(size_t alignment, size_t size);
void __libc_free(void* block);

void* malloc(size_t size) noexcept {
    return noted(__libc_malloc(size));
}

void* calloc(size_t count, size_t size) noexcept {
    return noted(__libc_calloc(count, size));
}

void* realloc(void* block, size_t size) noexcept {
    bytes_in_use -= malloc_usable_size(block);
    return noted(__libc_realloc(block, size));
}

void* aligned_alloc(size_t alignment, size_t size) noexcept {
    return noted(__libc_memalign(alignment, size));
}

int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
    *block = aligned_alloc(alignment, size);
    return *block ? 0 : ENOMEM;
}

void free(void* block) noexcept {
    bytes_in_use -= malloc_usable_size(block);
    __libc_free(block);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#endif

namespace npu::test {

bool can_watch_heap() {
    // Starting GStreamer takes several large blocks.
    return large_count > 0;
}

size_t large_allocations() {
    return large_count;
}

ptrdiff_t heap_bytes_in_use() {
    return bytes_in_use;
}

} // namespace npu::test
