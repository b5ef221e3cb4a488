#pragma once

#include <utility>

#include "decoders/assembler.h"
#include "decoders/choice.h"
#include "decoders/class_names.h"
#include "decoders/common/selection.h"

namespace npu {

/// Turns the outputs of one stream into results, whatever the model and its decoder.
class Decoding {
public:
    /// Below this, nearly all that a detector sees is noise.
    static constexpr float kWeakScore = 0.1F;

    /// With no decoder, each model's own is used.
    explicit Decoding(const DecoderFactory* wanted = nullptr) : wanted_(wanted) {}

    /// As they were typed, for the keys of options_of(). They are checked with the next outputs.
    void set_options(const Settings& typed);
    /// Lets each stage's report list its candidates, down to kWeakScore.
    void list_candidates() { weak_threshold_ = kWeakScore; }

    /// All regions of a frame, also of one that was not inferred.
    Results decode(const FrameOutputs& outputs);
    /// See Assembler::refine().
    void refine(Results& results) { assembler_.refine(results); }
    /// One upright picture, with no report of its stage unless there is something to report.
    Results decode(const std::shared_ptr<const Description>& model, const Outputs& outputs);

    /// Checks the model and the options without outputs.
    void prepare(const std::shared_ptr<const Description>& model);
    std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }

private:
    void adopt(const std::shared_ptr<const Description>& model);
    void read_options();
    void read_class_options(DecodeOptions& options);
    void list_object_labels();
    void check_alignment(const Region& region);
    void name_classes(Results& results) const;

    const DecoderFactory* wanted_;
    Settings typed_;
    float weak_threshold_ = 1;

    std::shared_ptr<const Description> model_;
    KnownDecoder source_;
    Fit fit_;
    std::unique_ptr<Decoder> decoder_;
    std::optional<DecodeOptions> options_; ///< Until the model or the typed ones change.
    /// If classes have their own. The decoder then gets the lowest, and no limit on its objects.
    std::optional<ClassThresholds> thresholds_;
    int max_detections_ = 0;
    /// For StageReport::object_labels. Those of the classes that are left out are empty.
    std::shared_ptr<const std::vector<std::string>> object_labels_;
    bool has_told_of_least_score_ = false;
    bool has_told_of_alignment_ = false;

    Selector selector_;
    Assembler assembler_;
    std::vector<std::string> warnings_;
};

} // namespace npu
