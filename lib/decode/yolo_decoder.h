#pragma once

#include "core/results.h"
#include "decode/box_coding.h"
#include "decode/candidates.h"
#include "model/outputs.h"

namespace npu {

struct YoloSettings {
    float score_threshold = 0.25F;
    float iou_threshold = 0.45F;
    int max_detections = 300;
    std::string classes; ///< Names or numbers between commas; empty for all.
};

/// Turns the outputs of any detector into objects: one class a box, suppressed class by class.
class YoloDecoder {
public:
    std::vector<Object> decode(const Outputs& outputs, const YoloSettings& settings);

private:
    void adopt(const Outputs& outputs);
    bool is_suppressed(const Box& box, int class_id, float iou_threshold) const;

    std::shared_ptr<const Description> model_;
    std::vector<Grid> grids_;
    std::string classes_;
    std::vector<int> wanted_classes_; ///< Sorted.
    CandidateFinder finder_;
    BoxDecoder boxes_;
    std::vector<std::pair<int, Box>> kept_; ///< Class and box, in pixels of the input.
};

} // namespace npu
