#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "media/input.h"
#include "npu/image.h"
#include "preprocess/surface.h"

namespace npu {

inline constexpr int kWeightBits = 15;
inline constexpr int kCoarseWeightBits = 7;
inline constexpr int kQuarterWeight = 1 << (kWeightBits - 2);

/// How finely the taps of a row weigh. The usual ratios, such as 2:1 and 3:1, need less work.
enum class Weights {
    None, ///< Each result is one sample.
    Quarters,
    Coarse, ///< kCoarseWeightBits hold each weight exactly.
    Fine,
};

/// How many samples there are to a result, where that makes all weights quarters.
enum class Ratio { Other, Half, Same, ThreeHalves, Two, Three, Four };

/// The two samples that one result lies between. Both are the same one if it suffices.
struct Tap {
    int nearer = 0;
    int farther = 0;
    int weight = 0; ///< Of the farther one, so at most a half.

    int lowest() const { return std::min(nearer, farther); }
    int highest() const { return std::max(nearer, farther); }
};

/// Horizontal taps as vector code needs them. That has no fast way to gather bytes, but can load
/// a short window of a row and shuffle it. Each group of results is shared out evenly among as
/// few windows as hold its samples.
struct Windows {
    static constexpr int kBytes = 16;
    static constexpr int kGroup = 8;
    /// Tables and resampled rows are padded to a multiple of this many results.
    static constexpr int kPadding = 16;

    int per_group = 0;           ///< 1, 2, 4 or 8; 0 if the row is shorter than a window.
    std::vector<int32_t> starts; ///< The offset of each window in the row.
    std::vector<uint8_t> picks;  ///< Per result: its nearer and farther sample, within its window.
    /// Per result, as the weighers of lanes-inl.h take them. Coarse ones need only the first.
    std::vector<uint16_t> pair_weights;
    std::vector<uint16_t> low_weights;
};

/// Components that lie side by side on one grid, like U and V in NV12, and so can share taps.
struct Bundle {
    int number = 0; ///< Below 3, and unique among the bundles of a format.
    Component first;
    int count = 1;
    int spacing = 1; ///< Bytes from one component to the next.

    /// The bundle that holds `component`.
    static Bundle of(const FormatInfo& format, const Component& component);

    int index_of(const Component& component) const {
        return (component.offset - first.offset) / spacing;
    }
};

/// Where the first component of a bundle is sampled for each pixel of a surface.
struct Taps {
    Bundle bundle;
    std::vector<Tap> rows;           ///< As row numbers of the plane.
    std::vector<Tap> columns;        ///< As byte offsets in a row.
    Weights weights = Weights::Fine; ///< Of the columns.
    Weights row_weights = Weights::Fine;
    Ratio ratio = Ratio::Other; ///< Of the columns, which then span the samples below exactly.
    int first_byte = 0;         ///< Of the first sample within the crop.
    int samples = 0;
    Windows windows; ///< Set only by find_windows().

    /// Reuses the tables' memory, since every crop of a frame has its own placement.
    void update(const Bundle& components, const Placement& placement, const Surface& surface);
    void find_windows();

    bool has_whole_ratios() const {
        return ratio != Ratio::Other && row_weights <= Weights::Quarters;
    }
    /// From `first_byte` to the end of the bundle's last sample.
    int bytes() const {
        return (samples - 1) * bundle.first.step + (bundle.count - 1) * bundle.spacing + 1;
    }
    /// Whether the samples of each so many results lie within so many bytes.
    bool fits_windows(size_t results, int window_bytes) const;
};

inline int padded_width(int width) {
    return (width + Windows::kPadding - 1) / Windows::kPadding * Windows::kPadding;
}

} // namespace npu
