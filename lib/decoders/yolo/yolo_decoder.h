#pragma once

#include "npu/results.h"
#include "decoders/yolo/box_coding.h"
#include "decoders/yolo/candidates.h"
#include "decoders/yolo/mask_decoder.h"
#include "decoders/common/suppressor.h"

namespace npu {

struct YoloSettings {
    float score_threshold = 0.25F;
    float iou_threshold = 0.45F;
    int max_detections = 300;
    std::string classes; ///< Names or numbers between commas; empty for all.
    /// Whether the report lists candidates, down to YoloDecoder::kWeakScore.
    bool lists_candidates = false;
};

/// Turns the outputs of any detector into objects: one class a box, suppressed class by class.
class YoloDecoder {
public:
    /// How many of the best candidates take part in suppression.
    static constexpr int kMaxCandidates = 30'000;
    /// How many times the masks of one picture may cover the input, all together.
    static constexpr int kMaxMaskCover = 100;
    /// Below this, nearly all that a detector sees is noise.
    static constexpr float kWeakScore = 0.1F;
    /// How many of the best candidates below the threshold take part in suppression.
    static constexpr size_t kMaxWeakCandidates = 3000;

    std::vector<Object> decode(const Outputs& outputs, const YoloSettings& settings);
    /// The same, with a report if anything was beyond a limit, or there are candidates to list.
    Results results_of(const Outputs& outputs, const YoloSettings& settings);

    /// For StageReport::object_labels. Those of the classes that are left out are empty.
    std::shared_ptr<const std::vector<std::string>>
    object_labels(const std::shared_ptr<const Description>& model, const YoloSettings& settings);

private:
    struct Survivor {
        Candidate candidate;
        OrientedBox in_input;
        Box in_picture;
    };

    void adopt(const std::shared_ptr<const Description>& model, const std::string& classes);
    void prepare(const Outputs& outputs, const YoloSettings& settings);
    bool is_wanted(int class_id) const;
    /// Each gives the number that it dropped for a limit.
    int gather(const Outputs& outputs, const YoloSettings& settings);
    int suppress(float iou_threshold);
    int keep_the_best(const Placement& placement, int most);
    std::vector<StageReport::Candidate> list_candidates();
    Object object_of(const Outputs& outputs, const Survivor& survivor);

    std::shared_ptr<const Description> model_;
    std::vector<Grid> grids_;
    bool values_checked_ = false;
    bool unit_checked_ = false;
    std::string classes_;
    std::vector<int> wanted_classes_; ///< Sorted.
    std::shared_ptr<const std::vector<std::string>> object_labels_;
    CandidateFinder finder_;
    BoxDecoder boxes_;
    Suppressor suppressor_;
    MaskDecoder masks_;
    std::vector<Survivor> survivors_; ///< Best first.
    std::vector<Survivor> weak_;      ///< Below the threshold. Best first, and not yet suppressed.
};

} // namespace npu
