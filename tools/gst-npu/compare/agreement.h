#pragma once

#include "npu/results.h"

namespace npu::cli {

/// How far the decoded results of two models agree, on one picture or summed over many.
struct Agreement {
    size_t in_a = 0; ///< Objects.
    size_t in_b = 0;
    size_t shared = 0; ///< Pairs of one class with an IoU of at least 0.5.
    double iou_sum = 0;
    double largest_score_gap = 0;
    size_t classified = 0; ///< Pictures that both gave a class.
    size_t same_class = 0;

    static Agreement between(const Results& a, const Results& b);
    void operator+=(const Agreement& other);

    /// The share of objects and top classes that both have; 1 if there are none.
    double share() const;
    double mean_iou() const { return shared > 0 ? iou_sum / shared : 0; }
    /// Grows with how much there is to see in the pictures side by side.
    double discord() const;
};

} // namespace npu::cli
