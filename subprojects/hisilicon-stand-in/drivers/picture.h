#pragma once

#include <array>

#include "drivers/drivers.h"

namespace stand_in {

enum Format : uint32_t { kNv61 = 25, kNv21, kNv12 = 29 };

/// What a compressed frame's bytes are mixed with.
inline constexpr uint8_t kScrambling = 0x5c;

/// A VIDEO_FRAME_INFO_S.
struct Picture {
    int width;
    int height;
    uint32_t field;
    uint32_t format;
    uint32_t compression;
    uint32_t gamut;
    uint64_t header;
    std::array<uint32_t, 2> strides;
    std::array<uint64_t, 2> addresses;
    int16_t right_margin;
    uint32_t number;
    uint64_t microseconds;
    uint32_t pool;

    static Picture of(const void* record);
    void describe(void* record) const;

    int rows(int plane) const { return plane == 1 && format != kNv61 ? height / 2 : height; }
    /// Null unless it lies in media memory.
    uint8_t* plane(int index) const;
    /// What a driver would hold against it, or nothing. `alignment` is that of the addresses.
    std::string fault(uint32_t alignment, bool needs_pool) const;
};

} // namespace stand_in
