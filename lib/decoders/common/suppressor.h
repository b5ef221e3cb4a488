#pragma once

#include <vector>

#include "decoders/common/oriented_box.h"

namespace npu {

/// Greedy non-maximum suppression, class by class.
///
/// Boxes can only overlap much if they are of a like size and near each other. So kept ones are
/// filed by class, size and place, and a candidate meets a few of them however many there are.
class Suppressor {
public:
    /// No coordinate of a box may be further than this from 0.
    static constexpr float kFarthest = 1 << 18;

    /// Forgets all boxes. Oriented ones are compared by ProbIoU, and upright ones by IoU.
    void start(size_t candidates, float threshold, bool oriented);

    /// Keeps the box, unless it overlaps a kept one by more than the threshold. The best come
    /// first.
    bool admit(int class_id, const OrientedBox& box);

    /// Thousands of slivers in one place defeat the filing, so the work has a limit too.
    bool is_exhausted() const { return steps_ > kMaxSteps; }

private:
    /// Level n has the boxes whose longer side is below 2 to the n.
    static constexpr int kLevels = 22;
    static constexpr int kMaxSteps = 10'000'000;
    /// Comparing with so many takes less time than looking them up.
    static constexpr int kFew = 24;

    struct Entry {
        int class_id;
        Box bounds;
        int next_in_bucket;
    };

    struct Contender {
        int class_id;
        Box bounds;
        BoxGaussian gaussian;
    };

    static int level_of(float side);
    int cell_of(float coordinate, int level) const;
    size_t bucket_of(int class_id, int level, int column, int row) const;
    bool suppresses(int index, const Contender& candidate);
    bool is_suppressed_in(int level, const Contender& candidate);
    bool is_suppressed(const Contender& candidate);

    float threshold_ = 0;
    bool oriented_ = false;
    float least_ratio_ = 0; ///< Of the longer sides of two boxes that overlap enough.
    float least_share_ = 0; ///< Of their two areas, or sides, that they have in common.
    float most_shift_ = 0;  ///< Between their centres along an axis, over the larger side.
    float cells_per_size_ = 1;
    int steps_ = 0; ///< Pairs compared and buckets opened.

    std::vector<Entry> kept_;
    std::vector<BoxGaussian> gaussians_; ///< Apart, so that more entries fit in the cache.
    std::vector<int> buckets_;           ///< The last entry of each.
    std::array<std::vector<int>, kLevels> levels_;
};

} // namespace npu
