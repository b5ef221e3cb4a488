#pragma once

#include "decoders/common/suppressor.h"
#include "decoders/yolo/box_coding.h"
#include "decoders/yolo/candidates.h"
#include "decoders/yolo/mask_decoder.h"

namespace npu::yolo {

/// Turns a head's values into objects: one class a box, suppressed class by class.
class HeadDecoder {
public:
    /// How many of the best candidates take part in suppression.
    static constexpr int kMaxCandidates = 30'000;
    /// How many times the masks of one picture may cover the input, all together.
    static constexpr int kMaxMaskCover = 100;
    /// How many of the best candidates below the threshold take part in suppression.
    static constexpr size_t kMaxWeakCandidates = 3000;

    /// `model` must outlive this.
    HeadDecoder(const ModelFacts& model, const Head& head) : model_(model) { change_to(head); }

    void change_to(const Head& head);
    /// With a report if anything was beyond a limit, or there are candidates to list.
    Results decode(const Outputs& outputs, const DecodeOptions& options);
    /// Whether a candidate reaches the default threshold.
    bool sees_any(const Outputs& outputs);

private:
    struct Survivor {
        Candidate candidate;
        OrientedBox in_input;
        Box in_picture;
    };

    void check_numbered(const Candidate& candidate) const;
    bool needs_suppression();
    /// Each gives the number that it dropped for a limit.
    int gather(const Outputs& outputs, const DecodeOptions& options);
    int suppress(float iou_threshold);
    int keep_the_best(const Placement& placement, int most);
    std::vector<StageReport::Candidate> list_candidates(bool suppresses);
    Object object_of(const Outputs& outputs, const Survivor& survivor);

    const ModelFacts& model_;
    Head head_;
    bool has_shown_duplicates_ = false;
    int lists_searched_ = 0;

    CandidateFinder finder_;
    BoxDecoder boxes_;
    Suppressor suppressor_;
    MaskDecoder masks_;
    std::vector<Survivor> survivors_; ///< Best first.
    std::vector<Survivor> weak_;      ///< Below the threshold. Best first, and not yet suppressed.
};

} // namespace npu::yolo
