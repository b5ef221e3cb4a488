#include "vision/motion_watch.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace npu {

namespace {

constexpr int kWidth = MotionWatch::kGrid.width;
constexpr int kHeight = MotionWatch::kGrid.height;
constexpr int kEdges = (kWidth - 1) * kHeight + kWidth * (kHeight - 1);

/// A cell is the sum of this many samples across, in as many rows.
constexpr int kSide = 4;
constexpr int kUnitsPerLevel = kSide * kSide;

/// An object the size of a cell changes four.
constexpr int kLeastEdges = 3;
/// About 4.8 standard deviations of noise, which one edge in 600,000 exceeds.
constexpr int kNoiseFactor = 6;
/// More is no noise, but a picture that moves as a whole.
constexpr int kMostNoise = 24 * kUnitsPerLevel;
/// An edge may change by a quarter more than the others do, as under a cloud's shadow.
constexpr int kToleranceShift = 2;

constexpr int kGainShift = 8;
/// Beyond this, a model sees what it could not see before, or no longer sees it.
constexpr int kMostGain = 2 << kGainShift;
constexpr int kLeastGain = 1 << (kGainShift - 1);

/// The middle of one of `count` equal parts of a length.
int middle_of(int part, int count, int length) {
    return (2 * part + 1) * length / (2 * count);
}

template <typename Sample>
int value_at(const uint8_t* bytes) {
    if constexpr (sizeof(Sample) == 1)
        return *bytes;
    else
        return bytes[0] | bytes[1] << 8;
}

} // namespace

template <typename Sample>
void MotionWatch::sum_cells(const Image& image, const Rect& visible) {
    const FormatInfo& format = info_of(image.format);
    const int shift = format.depth - 8 + format.unused_low_bits;
    columns_.resize(kWidth * kSide);
    for (int index = 0; index < kWidth * kSide; ++index)
        columns_[index] =
            middle_of(index, kWidth * kSide, visible.width) * format.components[0].step;

    cells_.resize(kWidth * kHeight);
    int16_t* cell = cells_.data();
    for (int y = 0; y < kHeight; ++y) {
        // One row each of red and blue, and two of green, are near enough to luma.
        const auto row = [&](int index, int color) {
            return image.sample(
                format.components[format.model == ColorModel::Rgb ? color : 0], visible.x,
                visible.y + middle_of(y * kSide + index, kHeight * kSide, visible.height));
        };
        const uint8_t *a = row(0, 0), *b = row(1, 1), *c = row(2, 2), *d = row(3, 1);
        const int* column = columns_.data();
        for (int x = 0; x < kWidth; ++x, column += kSide) {
            int sum = 0;
#pragma GCC unroll 4
            for (int index = 0; index < kSide; ++index) {
                const ptrdiff_t at = column[index];
                sum += value_at<Sample>(a + at) + value_at<Sample>(b + at) +
                       value_at<Sample>(c + at) + value_at<Sample>(d + at);
            }
            *cell++ = sum >> shift;
        }
    }
}

void MotionWatch::find_edges() {
    seen_.steps.resize(kEdges);
    int16_t* step = seen_.steps.data();
    int contrast = 0;
    const auto add = [&](const int16_t* from, int distance, int count) {
        for (int index = 0; index < count; ++index) {
            const int difference = from[index + distance] - from[index];
            step[index] = difference;
            contrast += std::abs(difference);
        }
        step += count;
    };
    for (int y = 0; y < kHeight; ++y)
        add(&cells_[y * kWidth], 1, kWidth - 1);
    add(cells_.data(), kWidth, kWidth * (kHeight - 1));
    seen_.contrast = contrast;
}

int MotionWatch::count_changed_edges(int threshold) {
    // Keeps the faint edges of a blank picture from setting the gain.
    constexpr int64_t kBlank = kEdges * kUnitsPerLevel / 4;
    const int gain = std::clamp<int64_t>(((seen_.contrast + kBlank) << kGainShift) /
                                             (reference_.contrast + kBlank),
                                         kLeastGain, kMostGain);
    surprises_.resize(kEdges);
    int16_t* surprises = surprises_.data();
    const int16_t* before = reference_.steps.data();
    const int16_t* now = seen_.steps.data();
    int total = 0;
    for (int index = 0; index < kEdges; ++index) {
        const int expected = before[index] * gain >> kGainShift;
        const int error = std::abs(now[index] - expected);
        total += error;
        surprises[index] = error - (std::abs(expected) >> kToleranceShift);
    }
    const int limit =
        std::max(threshold * kUnitsPerLevel, std::min(kNoiseFactor * total / kEdges, kMostNoise));
    return std::count_if(surprises, surprises + kEdges,
                         [limit](int surprise) { return surprise > limit; });
}

bool MotionWatch::look(const Image& image, const Rect& visible, int threshold) {
    if (info_of(image.format).is_deep())
        sum_cells<uint16_t>(image, visible);
    else
        sum_cells<uint8_t>(image, visible);
    find_edges();
    seen_.picture = visible.size();
    return !(seen_.picture == reference_.picture) || count_changed_edges(threshold) >= kLeastEdges;
}

void MotionWatch::remember() {
    std::swap(reference_, seen_);
}

} // namespace npu
