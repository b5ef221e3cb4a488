#include "drivers/picture.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <vector>

#include <sys/mman.h>

#include "drivers/drivers.h"

namespace stand_in {

namespace {

constexpr uint32_t kAlignment = 64;
constexpr uint64_t kIonStart = 0x8000'0000;

using Color = std::array<float, 3>;

uint32_t aligned(uint32_t bytes) {
    return (bytes + kAlignment - 1) / kAlignment * kAlignment;
}

uint8_t to_byte(float level) {
    return (static_cast<int>(2 * std::clamp(level, 0.0F, 255.0F)) + 1) / 2;
}

struct Pixels {
    explicit Pixels(const Picture& picture) : about(picture), planes(picture.planes()) {}

    /// Red, green and blue, or Y, U and V.
    std::array<uint8_t*, 3> samples(int x, int y) const {
        const auto row = [&](int plane, int index) {
            return planes[plane] + index * about.strides[plane];
        };
        uint8_t* luma = row(0, y) + x;
        switch (about.format) {
        case kRgb:
            return {row(0, y) + 3 * x, row(0, y) + 3 * x + 1, row(0, y) + 3 * x + 2};
        case kBgr:
            return {row(0, y) + 3 * x + 2, row(0, y) + 3 * x + 1, row(0, y) + 3 * x};
        case kPlanarRgb:
            return {luma, row(1, y) + x, row(2, y) + x};
        case kI420:
            return {luma, row(1, y / 2) + x / 2, row(2, y / 2) + x / 2};
        case kNv12:
            return {luma, row(1, y / 2) + (x & ~1), row(1, y / 2) + (x | 1)};
        case kNv21:
            return {luma, row(1, y / 2) + (x | 1), row(1, y / 2) + (x & ~1)};
        default:
            return {luma, luma, luma};
        }
    }

    Color read(int x, int y) const {
        const auto [a, b, c] = samples(x, y);
        if (!is_420(about.format))
            return {1.0F * *a, 1.0F * *b, 1.0F * *c};
        const float u = *b - 128.0F;
        const float v = *c - 128.0F;
        const auto level = [&](float offset) { return std::clamp(*a + offset, 0.0F, 255.0F); };
        return {level(1.402F * v), level(-0.344F * u - 0.714F * v), level(1.772F * u)};
    }

    void write(int x, int y, Color color) const {
        const float luma = 0.299F * color[0] + 0.587F * color[1] + 0.114F * color[2];
        if (is_420(about.format))
            color = {luma, 128 + (color[2] - luma) / 1.772F, 128 + (color[0] - luma) / 1.402F};
        else if (about.format == kGray)
            color.fill(luma);
        const auto to = samples(x, y);
        for (int index = 0; index < 3; ++index)
            *to[index] = to_byte(color[index]);
    }

    Color sample(float x, float y, const Area& area) const {
        x = area.x + std::clamp(x, 0.0F, area.width - 1.0F);
        y = area.y + std::clamp(y, 0.0F, area.height - 1.0F);
        const int left = static_cast<int>(x);
        const int top = static_cast<int>(y);
        Color sum{};
        for (int corner = 0; corner < 4; ++corner) {
            const float weight =
                (corner % 2 ? x - left : 1 + left - x) * (corner / 2 ? y - top : 1 + top - y);
            const Color color = weight > 0 ? read(left + corner % 2, top + corner / 2) : Color();
            for (int index = 0; index < 3; ++index)
                sum[index] += weight * color[index];
        }
        return sum;
    }

    const Picture& about;
    std::array<uint8_t*, 3> planes;
};

/// From NV21 to NV21. An emulator would take seconds to filter a camera's frame.
void pick_nearest(const Pixels& in, const Pixels& out, const Area& source) {
    const int width = out.about.width;
    const int height = out.about.height;
    std::vector<int> columns(width);
    for (int x = 0; x < width; ++x)
        columns[x] = source.x + x * source.width / width;
    for (int y = 0; y < height; ++y) {
        const auto [luma, u, v] = in.samples(0, source.y + y * source.height / height);
        const auto [new_luma, new_u, new_v] = out.samples(0, y);
        for (int x = 0; x < width; ++x)
            new_luma[x] = luma[columns[x]];
        for (int x = 0; y % 2 == 0 && x < width; x += 2) {
            new_u[x] = u[columns[x] & ~1];
            new_v[x] = v[columns[x] & ~1];
        }
    }
}

} // namespace

bool is_420(uint32_t format) {
    return format == kI420 || format == kNv12 || format == kNv21;
}

bool is_known(uint32_t format) {
    return is_420(format) || format <= kPlanarRgb || format == kGray;
}

Picture Picture::at(uint64_t address, int width, int height, uint32_t format) {
    Picture picture{width, height, format, {}, {}, {}, {}};
    const uint32_t row = aligned(format == kRgb || format == kBgr ? 3 * width : width);
    if (format == kI420)
        picture.strides = {2 * aligned(width / 2), aligned(width / 2), aligned(width / 2)};
    else
        picture.strides = {row, is_420(format) || format == kPlanarRgb ? row : 0,
                           format == kPlanarRgb ? row : 0};
    for (int plane = 0; plane < 3 && picture.strides[plane] > 0; ++plane) {
        picture.addresses[plane] = address;
        picture.lengths[plane] =
            picture.strides[plane] * (plane > 0 && is_420(format) ? height / 2 : height);
        address += picture.lengths[plane];
    }
    return picture;
}

Picture Picture::of(const void* record) {
    return {get<int>(record, 0),
            get<int>(record, 4),
            get<uint32_t>(record, 8),
            get<std::array<uint64_t, 3>>(record, 48),
            get<std::array<uint32_t, 3>>(record, 32),
            get<std::array<uint32_t, 3>>(record, 96),
            get<std::array<uint8_t*, 3>>(record, 72)};
}

void Picture::describe(void* record) const {
    std::memset(record, 0, 152);
    put(record, 0, std::array{width, height});
    put(record, 8, format);
    put(record, 32, strides);
    put(record, 48, addresses);
    put(record, 96, lengths);
}

const char* Picture::fault() const {
    const Picture least = at(0, width, height, format);
    for (int plane = 0; plane < 3 && least.strides[plane] > 0; ++plane) {
        if (lengths[plane] < least.lengths[plane])
            return "a plane that is too short";
        if (strides[plane] % kAlignment != 0 || addresses[plane] % kAlignment != 0)
            return "a plane that is not aligned";
    }
    return nullptr;
}

std::array<uint8_t*, 3> Picture::planes() const {
    std::array<uint8_t*, 3> all = mappings;
    for (int plane = 0; plane < 3; ++plane) {
        if (lengths[plane] > 0 && addresses[plane] >= kIonStart)
            all[plane] = memory_at(addresses[plane], lengths[plane]);
    }
    return all;
}

void scale(const Picture& from, const Picture& to, const Scaling& scaling) {
    const Pixels in(from);
    const Pixels out(to);
    const auto& [source, target, border, normalizes, factor, subtrahend] = scaling;
    if (from.format == kNv21 && to.format == kNv21 && target.width == to.width &&
        target.height == to.height)
        return pick_nearest(in, out, source);

    for (int y = 0; y < to.height; ++y) {
        for (int x = 0; x < to.width; ++x) {
            const float across = (x - target.x + 0.5F) / target.width;
            const float down = (y - target.y + 0.5F) / target.height;
            if (across < 0 || across > 1 || down < 0 || down > 1) {
                out.write(x, y,
                          {1.0F * (border >> 16 & 255), 1.0F * (border >> 8 & 255),
                           1.0F * (border & 255)});
                continue;
            }
            Color color =
                in.sample(across * source.width - 0.5F, down * source.height - 0.5F, source);
            for (int index = 0; normalizes && index < 3; ++index) {
                const float real = std::nearbyint(color[index] * factor[index] - subtrahend[index]);
                color[index] =
                    static_cast<uint8_t>(static_cast<int>(std::clamp(real, -128.0F, 127.0F)));
            }
            out.write(x, y, color);
        }
    }
}

const Picture& scene(int width, int height) {
    static Picture picture;
    if (picture.width == width && picture.height == height)
        return picture;
    picture = Picture::at(0, width, height, kNv21);
    // Shared, so that it does not count as the process's own memory.
    auto* bytes = static_cast<uint8_t*>(
        mmap(nullptr, picture.size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    std::fill_n(bytes, picture.size(), 128);
    picture.mappings = {bytes, bytes + picture.lengths[0], nullptr};
    std::ifstream file(setting("PICTURE"), std::ios::binary);
    for (int y = 0; y < height * 3 / 2; ++y) {
        uint8_t* row = &bytes[y * picture.strides[0]];
        if (y < height)
            std::fill_n(row, width, 16);
        if (y >= height / 4 && y < height / 2)
            std::fill_n(row + width / 4, width / 4, 235);
        file.read(reinterpret_cast<char*>(row), width);
    }
    return picture;
}

} // namespace stand_in
