#include "preprocess/taps.h"

#include <algorithm>
#include <cstdlib>

namespace npu {

namespace {

constexpr int kOne = 1 << kWeightBits;

struct Span {
    int start;
    int length;
};

/// `grid` is the part of a surface that covers `target`. Each shift halves a resolution.
void find_taps(Span source, int source_shift, Span target, Span grid, int grid_shift,
               std::vector<Tap>& taps) {
    const double ratio = static_cast<double>(source.length) / target.length;
    const double per_pixel = 1.0 / (1 << source_shift);
    const double first = source.start >> source_shift;
    const double last = (source.start + source.length - 1) >> source_shift;

    taps.resize(grid.length);
    for (int i = 0; i < grid.length; ++i) {
        const double centre = (grid.start + i + 0.5) * (1 << grid_shift) - target.start;
        const double position = (source.start + centre * ratio) * per_pixel - 0.5;
        const auto fixed = static_cast<int64_t>(std::clamp(position, first, last) * kOne);
        const int nearer = (fixed + kOne / 2) >> kWeightBits;
        const int rest = fixed - int64_t{nearer} * kOne;
        taps[i] = {nearer, nearer + (rest > 0) - (rest < 0), std::abs(rest)};
    }
}

Ratio ratio_of(int samples, int results) {
    constexpr std::pair<int, Ratio> kByHalves[] = {{1, Ratio::Half},        {2, Ratio::Same},
                                                   {3, Ratio::ThreeHalves}, {4, Ratio::Two},
                                                   {6, Ratio::Three},       {8, Ratio::Four}};
    for (const auto& [halves, ratio] : kByHalves) {
        if (2 * samples == halves * results)
            return ratio;
    }
    return Ratio::Other;
}

bool has_whole_cells(int start, int length, int shift) {
    return (start | length) % (1 << shift) == 0;
}

Weights weights_of(const std::vector<Tap>& taps) {
    int bits = 0;
    for (const Tap& tap : taps)
        bits |= tap.weight;
    if (bits == 0)
        return Weights::None;
    if (bits % kQuarterWeight == 0)
        return Weights::Quarters;
    return bits % (kOne >> kCoarseWeightBits) == 0 ? Weights::Coarse : Weights::Fine;
}

/// The nearer sample's weight in the low byte, and the farther one's in the high byte.
uint16_t coarse_weights(const Tap& tap) {
    constexpr int kWhole = 1 << kCoarseWeightBits;
    // A whole weight is too much for a signed byte, but then both samples are the same one.
    const int farther = tap.weight ? tap.weight >> (kWeightBits - kCoarseWeightBits) : kWhole / 2;
    return (kWhole - farther) | farther << 8;
}

} // namespace

bool Taps::fits_windows(size_t results, int window_bytes) const {
    for (size_t i = 0; i < columns.size(); i += results) {
        const Tap& last = columns[std::min(i + results, columns.size()) - 1];
        if (last.highest() - columns[i].lowest() >= window_bytes)
            return false;
    }
    return true;
}

void Taps::find_windows() {
    // The end of each window is kept for the bundle's other components.
    const int room = Windows::kBytes - (bundle.count - 1) * bundle.spacing;
    // No window may pass the last sample, which can be the last byte of the frame.
    const int last_start = columns.back().highest() + 1 - room;
    windows.per_group = 0;
    if (last_start < 0)
        return;

    int results = Windows::kGroup;
    while (!fits_windows(results, room))
        results /= 2;
    windows.per_group = Windows::kGroup / results;

    const int width = columns.size();
    const int padded = padded_width(width);
    windows.starts.reserve(padded); // Enough for any other ratio too.
    windows.starts.resize(padded / results);
    windows.picks.resize(padded * 2);
    windows.low_weights.resize(padded);
    windows.pair_weights.resize(padded);

    const auto tap_at = [&](int x) { return columns[std::min(x, width - 1)]; };
    const bool is_fine = weights == Weights::Fine;
    int x = 0;
    for (int32_t& start : windows.starts) {
        start = std::min(tap_at(x).lowest(), last_start);
        for (const int end = x + results; x < end; ++x) {
            const Tap tap = tap_at(x);
            windows.picks[2 * x] = tap.nearer - start;
            windows.picks[2 * x + 1] = tap.farther - start;
            windows.pair_weights[x] = is_fine ? tap.weight : coarse_weights(tap);
            windows.low_weights[x] = kOne - tap.weight - tap.weight / 256;
        }
    }
}

Bundle Bundle::of(const FormatInfo& format, const Component& component) {
    Bundle bundle{0, component};
    int last_offset = component.offset;
    int members = 0;
    for (int index = 0; index < 3; ++index) {
        const Component& other = format.components[index];
        if (other.plane == component.plane && other.step == component.step) {
            bundle.number = index;
            bundle.first.offset = std::min(bundle.first.offset, other.offset);
            last_offset = std::max(last_offset, other.offset);
            ++members;
        }
    }
    // Grey lists the same component three times.
    if (last_offset > bundle.first.offset) {
        bundle.count = members;
        bundle.spacing = (last_offset - bundle.first.offset) / (members - 1);
    }
    return bundle;
}

void Taps::update(const Bundle& components, const Placement& placement, const Surface& surface) {
    bundle = components;
    const Component& component = bundle.first;
    const Rect& source = placement.source;
    const Rect& target = placement.target;
    const Rect grid = surface.cover(target);
    find_taps({source.y, source.height}, component.shift_y, {target.y, target.height},
              {grid.y, grid.height}, surface.shift, rows);
    find_taps({source.x, source.width}, component.shift_x, {target.x, target.width},
              {grid.x, grid.width}, surface.shift, columns);
    for (Tap& tap : columns) {
        tap.nearer = component.offset + tap.nearer * component.step;
        tap.farther = component.offset + tap.farther * component.step;
    }
    weights = weights_of(columns);
    row_weights = weights_of(rows);

    first_byte = component.offset + (source.x >> component.shift_x) * component.step;
    samples = source.width >> component.shift_x;
    const bool is_aligned = has_whole_cells(source.x, source.width, component.shift_x) &&
                            has_whole_cells(target.x, target.width, surface.shift);
    ratio = is_aligned ? ratio_of(samples, grid.width) : Ratio::Other;
}

} // namespace npu
