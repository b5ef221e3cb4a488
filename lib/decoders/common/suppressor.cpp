#include "decoders/common/suppressor.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "media/half.h"

namespace npu {

namespace {

float longer_side(const Box& box) {
    return std::max(box.width(), box.height());
}

/// Whether they share more than `share` of their two areas together. It has no branch, since
/// those of its comparisons could not be predicted.
bool have_in_common(const Box& a, const Box& b, float share) {
    const float width = std::min(a.x2, b.x2) - std::max(a.x1, b.x1);
    const float height = std::min(a.y2, b.y2) - std::max(a.y1, b.y1);
    const float least = share * (a.width() * a.height() + b.width() * b.height());
    return std::min(width * height - least, height) > 0;
}

} // namespace

void Suppressor::start(size_t candidates, float threshold, bool oriented) {
    threshold_ = threshold;
    oriented_ = oriented;
    steps_ = 0;

    // Neither measure falls when both boxes are projected onto an axis, which gives these bounds.
    // They are a little wide, for rounding.
    const float least = std::clamp(threshold - 0.001F, 1e-6F, 1.0F);
    if (oriented) {
        const float bhattacharyya = least * (2 - least);
        least_ratio_ = bhattacharyya * bhattacharyya / 3;
        least_share_ = 0;
        most_shift_ = std::sqrt(-2 * std::log(bhattacharyya) / 3);
    } else {
        least_ratio_ = least;
        least_share_ = std::max(threshold - 0.001F, 0.F) / (1 + threshold);
        most_shift_ = 1 - 2 * least_share_;
    }
    cells_per_size_ = 1 / std::clamp(2 * most_shift_, 1 / 64.F, 1.F);

    size_t buckets = 1;
    while (buckets < 2 * candidates)
        buckets *= 2;
    buckets_.assign(buckets, -1);
    kept_.clear();
    gaussians_.clear();
    for (auto& level : levels_)
        level.clear();
}

inline int Suppressor::level_of(float side) {
    constexpr int kExponentOfHalf = 126;
    return (bit_cast<uint32_t>(std::clamp(side, 0.5F, 4 * kFarthest)) >> 23) - kExponentOfHalf;
}

inline int Suppressor::cell_of(float coordinate, int level) const {
    return static_cast<int>(coordinate * (cells_per_size_ / (1 << level)));
}

inline size_t Suppressor::bucket_of(int class_id, int level, int column, int row) const {
    uint32_t hash = 0;
    for (const int part : {class_id, level, row})
        hash = (hash + static_cast<uint32_t>(part)) * 0x9E3779B1;
    // The cells of a row lie side by side, as a search reads them.
    return ((hash >> 12) + column) & (buckets_.size() - 1);
}

inline bool Suppressor::suppresses(int index, const Contender& candidate) {
    ++steps_;
    const Entry& kept = kept_[index];
    if (!have_in_common(kept.bounds, candidate.bounds, least_share_) ||
        kept.class_id != candidate.class_id)
        return false;
    return (oriented_ ? gaussians_[index].overlap(candidate.gaussian)
                      : iou(kept.bounds, candidate.bounds)) > threshold_;
}

bool Suppressor::is_suppressed_in(int level, const Contender& candidate) {
    const std::vector<int>& all = levels_[level];
    if (all.empty())
        return false;

    const auto cells_near = [&, size = static_cast<float>(1 << level)](float from, float to) {
        const float side = to - from;
        const float other = oriented_ ? size : std::min(size, side / least_ratio_);
        const float reach =
            std::min((side + other) * (0.5F - least_share_), most_shift_ * std::max(side, other));
        const float centre = (from + to) / 2;
        return std::pair(cell_of(centre - reach, level), cell_of(centre + reach, level));
    };
    const auto [left, right] = cells_near(candidate.bounds.x1, candidate.bounds.x2);
    const auto [top, bottom] = cells_near(candidate.bounds.y1, candidate.bounds.y2);
    if (int64_t{right - left + 1} * (bottom - top + 1) >= static_cast<int64_t>(all.size()))
        return std::any_of(all.begin(), all.end(),
                           [&](int index) { return suppresses(index, candidate); });

    for (int row = top; row <= bottom; ++row) {
        for (int column = left; column <= right; ++column) {
            ++steps_;
            int index = buckets_[bucket_of(candidate.class_id, level, column, row)];
            for (; index >= 0; index = kept_[index].next_in_bucket) {
                if (suppresses(index, candidate))
                    return true;
            }
        }
    }
    return false;
}

bool Suppressor::is_suppressed(const Contender& candidate) {
    if (const int count = kept_.size(); count <= kFew) {
        for (int index = 0; index < count; ++index) {
            if (suppresses(index, candidate))
                return true;
        }
        return false;
    }

    // Its own level is the likeliest to end the search.
    const float side = longer_side(candidate.bounds);
    const int own = level_of(side);
    if (is_suppressed_in(own, candidate))
        return true;
    const int coarsest = level_of(side / least_ratio_);
    for (int level = level_of(side * least_ratio_); level <= coarsest; ++level) {
        if (level != own && is_suppressed_in(level, candidate))
            return true;
    }
    return false;
}

bool Suppressor::admit(int class_id, const OrientedBox& box) {
    if (threshold_ >= 1)
        return true;
    const Contender candidate{class_id, box.bounds(), oriented_ ? BoxGaussian(box) : BoxGaussian()};
    if (is_suppressed(candidate))
        return false;

    const Box& bounds = candidate.bounds;
    const int level = level_of(longer_side(bounds));
    const size_t bucket = bucket_of(class_id, level, cell_of((bounds.x1 + bounds.x2) / 2, level),
                                    cell_of((bounds.y1 + bounds.y2) / 2, level));
    const int index = kept_.size();
    levels_[level].push_back(index);
    kept_.push_back({class_id, bounds, std::exchange(buckets_[bucket], index)});
    if (oriented_)
        gaussians_.push_back(candidate.gaussian);
    return true;
}

} // namespace npu
