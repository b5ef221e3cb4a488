#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

// For loops that take several bytes at a time, on processors without vectors.

namespace npu {

/// Processors that have them also load and store well at any address.
#if defined(__SSE2__) || defined(__ARM_NEON)
inline constexpr bool kHasVectors = true;
#else
inline constexpr bool kHasVectors = false;
#endif

using Word = size_t;

constexpr Word in_each_byte(uint8_t byte) {
    return ~Word{0} / 0xFF * byte;
}

/// The bytes since the last address at which a word can lie.
inline size_t misalignment(const void* at) {
    return reinterpret_cast<uintptr_t>(at) % sizeof(Word);
}

inline Word load_word(const void* aligned) {
    Word word;
    std::memcpy(&word, __builtin_assume_aligned(aligned, sizeof word), sizeof word);
    return word;
}

inline void store_word(void* aligned, Word word) {
    std::memcpy(__builtin_assume_aligned(aligned, sizeof word), &word, sizeof word);
}

} // namespace npu
