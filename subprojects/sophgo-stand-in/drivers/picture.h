#pragma once

#include <array>
#include <cstdint>

namespace stand_in {

enum Format : uint32_t { kRgb, kBgr, kPlanarRgb, kI420 = 13, kGray = 15, kNv12 = 18, kNv21 };

struct Area {
    int x;
    int y;
    int width;
    int height;
};

/// A frame as the drivers know it.
struct Picture {
    int width;
    int height;
    uint32_t format;
    std::array<uint64_t, 3> addresses;
    std::array<uint32_t, 3> strides;
    std::array<uint32_t, 3> lengths;
    /// For memory outside ours: the TPU's simulator has its own.
    std::array<uint8_t*, 3> mappings;

    static Picture at(uint64_t address, int width, int height, uint32_t format);
    static Picture of(const void* record);
    void describe(void* record) const;

    explicit operator bool() const { return width > 0; }
    uint32_t size() const { return lengths[0] + lengths[1] + lengths[2]; }
    /// Null if the driver takes it.
    const char* fault() const;
    std::array<uint8_t*, 3> planes() const;
};

bool is_known(uint32_t format);
bool is_420(uint32_t format);

struct Scaling {
    Area source;
    Area target;
    uint32_t border = 0;
    bool normalizes = false;
    std::array<float, 3> factor{};
    std::array<float, 3> subtrahend{};
};

/// Through full-range BT.601, with a bilinear filter.
void scale(const Picture& from, const Picture& to, const Scaling& scaling);

/// What the sensor sees, in NV21: the file in PICTURE, or else a bright box over the second quarter
/// of each axis.
const Picture& scene(int width, int height);

} // namespace stand_in
