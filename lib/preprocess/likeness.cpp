#include "preprocess/likeness.h"

#include <algorithm>
#include <cmath>

namespace npu {

namespace {

constexpr int kBlock = 8;
constexpr float kMostMeanError = 3;
constexpr float kLargeError = 24;
constexpr float kMostLargeErrors = 0.02F;
/// A swap of red and blue, or a shift by a block, must exceed the mean error by some margin.
constexpr float kTelling = 1.5F * kMostMeanError;

using Color = std::array<float, 3>;

/// Where the samples of one channel lie. A grey input has the same for all three, and one of YUV
/// has its luma in the middle, so that a swap of its chroma is like one of red and blue.
struct Channel {
    size_t offset;
    int step;
    int shift;
};

Channel channel_of(const InputFormat& input, int index) {
    if (input.layout == InputLayout::Planar)
        return {index % input.channels * input.plane_stride, 1, 0};
    if (input.layout == InputLayout::Packed)
        return {static_cast<size_t>(index), 3, 0};
    return index == 1 ? Channel{0, 1, 0} : Channel{input.plane_stride + index / 2, 2, 1};
}

/// As a pixel's levels.
Color mean_of(const std::byte* tensor, const InputFormat& input, const PixelSettings& pixels,
              const Rect& block) {
    const int flip = input.type == DataType::Int8 ? 128 : 0;
    Color color{};
    for (int index = 0; index < 3; ++index) {
        const auto [offset, step, shift] = channel_of(input, index);
        int sum = 0;
        for (int y = block.y; y < block.y + block.height; ++y) {
            const std::byte* row = tensor + offset + (y >> shift) * input.row_stride;
            for (int x = block.x; x < block.x + block.width; ++x)
                sum += (std::to_integer<int>(row[(x >> shift) * step]) ^ flip) - flip;
        }
        const float stored = static_cast<float>(sum) / (block.width * block.height);
        const float real = (stored - input.quantization.zero_point) * input.quantization.scale;
        color[index] = real / pixels.scale[index] + pixels.mean[index];
    }
    return color;
}

float distance(const Color& a, const Color& b) {
    return (std::abs(a[0] - b[0]) + std::abs(a[1] - b[1]) + std::abs(a[2] - b[2])) / 3;
}

} // namespace

Likeness compare_inputs(const std::byte* expected, const std::byte* actual,
                        const InputFormat& input, const PixelSettings& pixels) {
    float error = 0;
    float colorfulness = 0;
    float least = 255;
    float most = 0;
    int blocks = 0;
    int large_errors = 0;
    const Rect whole{0, 0, input.size.width, input.size.height};
    for (int y = 0; y < whole.height; y += kBlock) {
        for (int x = 0; x < whole.width; x += kBlock) {
            const Rect block = intersect({x, y, kBlock, kBlock}, whole);
            const Color wanted = mean_of(expected, input, pixels, block);
            const float off = distance(wanted, mean_of(actual, input, pixels, block));
            error += off;
            large_errors += off > kLargeError ? 1 : 0;
            colorfulness += distance(wanted, {wanted[2], wanted[1], wanted[0]});
            least = std::min(least, wanted[1]);
            most = std::max(most, wanted[1]);
            ++blocks;
        }
    }
    const float mean_error = error / blocks;
    return {mean_error, mean_error <= kMostMeanError && large_errors <= kMostLargeErrors * blocks,
            (input.channels == 1 || colorfulness / blocks >= kTelling) && most - least >= 128};
}

} // namespace npu
