#pragma once

#include <cstdint>
#include <cstring>

namespace npu {

template <typename To, typename From>
To bit_cast(const From& from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    std::memcpy(&to, &from, sizeof to);
    return to;
}

/// The 16-bit float formats, held as their bits. Narrowing rounds to nearest, ties to even.
float from_float16(uint16_t bits);
uint16_t to_float16(float value);
float from_bfloat16(uint16_t bits);
uint16_t to_bfloat16(float value);

} // namespace npu
