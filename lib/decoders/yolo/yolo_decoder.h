#pragma once

#include "decoders/yolo/contest.h"
#include "decoders/yolo/head_decoder.h"

namespace npu::yolo {

/// Decodes with the leading reading, and goes on hearing the contest until that is settled.
class YoloDecoder : public Decoder {
public:
    /// The contest must have a leader, and be about `model`.
    YoloDecoder(std::shared_ptr<const ModelFacts> model, Contest contest);

    Results decode(const Outputs& outputs, const DecodeOptions& options) override;

private:
    bool is_worth_hearing(const Outputs& outputs);
    void hear(const Outputs& outputs);
    void expect_leader(const Outputs& outputs) const;
    void expect_agreement(const Outputs& outputs) const;
    void expect_no_saturation(const std::vector<Object>& best_first) const;
    [[noreturn]] void refuse(const std::string& reason) const;

    const std::shared_ptr<const ModelFacts> model_;
    Contest contest_;
    /// The labels and the pixels have been chosen for this one.
    const Head described_;
    HeadDecoder decoder_;

    bool is_settled_ = false;
    bool has_found_objects_ = false;
    uint64_t runs_ = 0;
    int runs_with_objects_ = 0;
};

} // namespace npu::yolo
