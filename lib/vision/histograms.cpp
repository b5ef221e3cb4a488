#include "vision/histograms.h"

namespace npu {

namespace {

Samples samples_of(const Image& frame, const Rect& visible, int index) {
    const FormatInfo& format = info_of(frame.format);
    const Component& component = format.components[index];
    return {frame.sample(component, visible.x, visible.y), frame.planes[component.plane].stride,
            component.step, visible.size(),
            format.model != ColorModel::Yuv || frame.colorimetry.full_range};
}

Samples converted(PixelFormat format, const Image& frame, const Rect& visible, PackedCopy& copy) {
    return samples_of(copy.as(format, frame, visible), {0, 0, visible.width, visible.height}, 0);
}

bool is_rgb(const Image& frame) {
    return info_of(frame.format).model == ColorModel::Rgb;
}

} // namespace

Samples luma_of(const Image& frame, const Rect& visible, PackedCopy& copy) {
    if (info_of(frame.format).is_deep()) {
        // Read with the colours of a grey tensor, luma keeps its levels.
        Image unconverted = frame;
        unconverted.colorimetry = {kBt601.kr, kBt601.kb, true};
        Samples luma = converted(PixelFormat::GRAY8, unconverted, visible, copy);
        luma.full_range = frame.colorimetry.full_range;
        return luma;
    }
    return is_rgb(frame) ? converted(PixelFormat::GRAY8, frame, visible, copy)
                         : samples_of(frame, visible, 0);
}

LevelCounts count_levels(const Samples& samples) {
    // Neighbours often have one level, and with one table each count would wait for the last.
    constexpr int kTables = 4;
    std::array<LevelCounts, kTables> tables{};
    const int width = samples.size.width;
    const ptrdiff_t step = samples.step;
    for (int y = 0; y < samples.size.height; ++y) {
        const uint8_t* row = samples.row(y);
        int x = 0;
        for (; x + kTables <= width; x += kTables) {
            for (int table = 0; table < kTables; ++table)
                ++tables[table][row[(x + table) * step]];
        }
        for (; x < width; ++x)
            ++tables[0][row[x * step]];
    }

    LevelCounts counts{};
    for (const LevelCounts& table : tables) {
        for (size_t level = 0; level < counts.size(); ++level)
            counts[level] += table[level];
    }
    return counts;
}

Histogram to_histogram(std::string channel, const LevelCounts& counts, int bins) {
    Histogram histogram{std::move(channel), std::vector<uint32_t>(bins)};
    for (size_t level = 0; level < counts.size(); ++level)
        histogram.bins[level * bins / counts.size()] += counts[level];
    return histogram;
}

std::vector<Histogram> color_histograms(const Image& frame, const Rect& visible, int bins,
                                        PackedCopy& copy) {
    const Image rgb = is_rgb(frame) ? frame : copy.as(PixelFormat::BGR, frame, visible);
    const Rect area = is_rgb(frame) ? visible : Rect{0, 0, visible.width, visible.height};
    std::vector<Histogram> histograms;
    for (const char* channel : {"r", "g", "b"}) {
        const Samples samples = samples_of(rgb, area, histograms.size());
        histograms.push_back(to_histogram(channel, count_levels(samples), bins));
    }
    return histograms;
}

} // namespace npu
