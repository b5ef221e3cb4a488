// The IVE's conversion of colours. Its pixels reach memory only when a query finds it finished.

#include <algorithm>
#include <map>

#include "drivers/state.h"

namespace stand_in {

namespace {

constexpr uint32_t kSemiPlanar = 2;
constexpr uint32_t kThreePlanes = 11;
constexpr uint32_t kStillRunning = 0x41;
constexpr int kBits = 14;

/// An IVE_IMAGE_S.
struct Image {
    std::array<uint64_t, 3> addresses;
    std::array<uint64_t, 3> mappings;
    std::array<uint32_t, 3> strides;
    int width;
    int height;
    uint32_t type;

    int plane_count() const { return type == kSemiPlanar ? 2 : 3; }

    uint8_t* plane(int index) const {
        const int rows = type == kSemiPlanar && index == 1 ? height / 2 : height;
        return sys::device_view(addresses[index], uint64_t{strides[index]} * (rows - 1) + width);
    }

    bool is_sound() const {
        for (int index = 0; index < plane_count(); ++index) {
            if (addresses[index] % 16 != 0 || strides[index] % 16 != 0 ||
                strides[index] != strides[0] || !plane(index))
                return false;
        }
        return width >= 64 && height >= 64 && width <= 1920 && height <= 1080 && width % 2 == 0 &&
               height % 2 == 0 && strides[0] >= static_cast<uint32_t>(width);
    }

    /// Red, green and blue. Which order a chip has is not known, so it is a setting.
    std::array<uint8_t*, 3> colors() const {
        const int red = setting("PLANES", "bgr") == "bgr" ? 2 : 0;
        return {plane(red), plane(1), plane(2 - red)};
    }
};

struct Task {
    Image from;
    Image to;
    uint32_t mode;
    bool was_asked = false;
};

/// The "video" modes leave the luma as it is, and the "picture" modes have limited YUV. The chroma
/// has 224 levels in both.
struct Matrix {
    explicit Matrix(uint32_t mode)
        : kr(mode % 2 == 0 ? 0.299 : 0.2126), kb(mode % 2 == 0 ? 0.114 : 0.0722),
          black(mode % 4 >= 2 ? 16 : 0), luma_gain(black > 0 ? 219.0 / 255 : 1),
          chroma_gain(luma_gain * 224 / 219) {}

    double kr;
    double kb;
    int black;
    double luma_gain;
    double chroma_gain;
};

int fixed(double value) {
    return static_cast<int>(value * (1 << kBits));
}

uint8_t level(int value) {
    return std::clamp((value + (1 << (kBits - 1))) >> kBits, 0, 255);
}

void to_rgb(const Task& task) {
    const Matrix m(task.mode);
    const double red = 2 * (1 - m.kr) / m.chroma_gain;
    const double blue = 2 * (1 - m.kb) / m.chroma_gain;
    const double kg = 1 - m.kr - m.kb;
    const int gains[] = {fixed(1 / m.luma_gain), fixed(red), fixed(red * m.kr / kg),
                         fixed(blue * m.kb / kg), fixed(blue)};
    const auto out = task.to.colors();
    const uint8_t* luma = task.from.plane(0);
    const uint8_t* chroma = task.from.plane(1);
    for (size_t y = 0; y < static_cast<size_t>(task.to.height); ++y) {
        for (int x = 0; x < task.to.width; ++x) {
            const uint8_t* pair = chroma + y / 2 * task.from.strides[1] + (x & ~1);
            const int grey = (luma[y * task.from.strides[0] + x] - m.black) * gains[0];
            const int v = pair[0] - 128;
            const int u = pair[1] - 128;
            const size_t at = y * task.to.strides[0] + x;
            out[0][at] = level(grey + v * gains[1]);
            out[1][at] = level(grey - v * gains[2] - u * gains[3]);
            out[2][at] = level(grey + u * gains[4]);
        }
    }
}

void to_yuv(const Task& task) {
    const Matrix m(task.mode);
    const auto in = task.from.colors();
    uint8_t* luma = task.to.plane(0);
    uint8_t* chroma = task.to.plane(1);
    for (size_t y = 0; y < static_cast<size_t>(task.to.height); ++y) {
        for (int x = 0; x < task.to.width; ++x) {
            const size_t at = y * task.from.strides[0] + x;
            const double grey = m.kr * in[0][at] + (1 - m.kr - m.kb) * in[1][at] + m.kb * in[2][at];
            luma[y * task.to.strides[0] + x] = level(fixed(m.black + grey * m.luma_gain));
            uint8_t* pair = chroma + y / 2 * task.to.strides[1] + (x & ~1);
            pair[0] = level(fixed(128 + (in[0][at] - grey) * m.chroma_gain / (2 - 2 * m.kr)));
            pair[1] = level(fixed(128 + (in[2][at] - grey) * m.chroma_gain / (2 - 2 * m.kb)));
        }
    }
}

/// A Call guards them.
std::map<int32_t, Task> tasks;
int32_t last_task = 0;

} // namespace

Status ive::convert(int32_t* task, const void* from, const void* to, uint32_t mode) {
    const Call call;
    if (has_fault("no-ive-driver") || !sys::is_started())
        return status_of(kIve, kIsNotReady);
    const Task wanted{get<Image>(from, 0), get<Image>(to, 0), mode};
    const Image& yuv = mode < 4 ? wanted.from : wanted.to;
    const Image& rgb = mode < 4 ? wanted.to : wanted.from;
    if ((mode >= 4 && mode < 8) || mode > 11 || yuv.type != kSemiPlanar ||
        rgb.type != kThreePlanes || yuv.width != rgb.width || yuv.height != rgb.height ||
        !yuv.is_sound() || !rgb.is_sound())
        return refuse(kIve, kBadParameter, "the IVE's mode, sizes or addresses are illegal");
    tasks.emplace(*task = ++last_task, wanted);
    return 0;
}

Status ive::query(int32_t task, uint32_t* is_done) {
    const Call call;
    Task& asked = tasks.at(task);
    *is_done = asked.was_asked && !has_fault("ive-stalls") ? 1 : 0;
    asked.was_asked = true;
    if (*is_done == 0)
        return status_of(kIve, kStillRunning);
    (asked.mode < 4 ? to_rgb : to_yuv)(asked);
    tasks.erase(task);
    count("converted");
    return 0;
}

} // namespace stand_in
