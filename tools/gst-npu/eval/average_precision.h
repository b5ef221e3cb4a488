#pragma once

#include <array>
#include <cstdint>
#include <map>

#include "eval/dataset.h"

namespace npu::cli {

struct Detection {
    int category = 0;
    float score = 0;
    Box box;
};

/// COCO's measures, from 0 to 1. Each is missing if no object of its kind is labelled.
struct Precision {
    size_t objects = 0;         ///< Labelled, without crowds.
    std::optional<double> ap{}; ///< The mean over IoU 0.50, 0.55 ... 0.95.
    std::optional<double> ap50{};
    std::optional<double> ap75{};
    std::optional<double> small{};
    std::optional<double> medium{};
    std::optional<double> large{};
    std::optional<double> recall{}; ///< The mean over the same IoUs.
};

/// Scores boxes by the rules of the COCO challenge. It keeps 20 bytes for each detection.
class PrecisionScorer {
public:
    /// Truths are in pixels. Detections of equal score count in the order that they come in.
    void add_picture(const std::vector<Truth>& truths, std::vector<Detection> detections);

    /// For each category that has objects.
    std::map<int, Precision> by_category();

private:
    static constexpr size_t kSizeRanges = 4;

    /// What became of a detection, with a bit for each IoU threshold.
    struct Outcome {
        uint16_t hits = 0;
        uint16_t ignored = 0;
    };

    struct Judged {
        float score = 0;
        std::array<Outcome, kSizeRanges> outcomes{};
    };

    struct Tally {
        std::array<size_t, kSizeRanges> objects{};
        std::vector<Judged> detections;

        void add(const std::vector<Truth>& truths, const std::vector<Detection>& found);
        /// Average precision and recall. The detections must be sorted.
        std::pair<double, double> curve(size_t range, int threshold) const;
    };

    std::map<int, Tally> tallies_;
};

/// Every category counts alike.
Precision mean_of(const std::map<int, Precision>& categories);

} // namespace npu::cli
