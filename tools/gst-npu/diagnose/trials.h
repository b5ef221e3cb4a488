#pragma once

#include "diagnose/evidence.h"
#include "diagnose/suspects.h"

namespace npu::cli {

/// One input with one reading of the outputs.
struct Attempt {
    Reading reading;
    PixelSettings pixels;
    bool is_present = false;
    bool is_contender = false; ///< It finds objects, and trails the best by no more than chance.
    Evidence evidence{};

    Values values() const;
};

struct Diagnosis {
    std::vector<Attempt> trials; ///< The best first.
    std::string why_no_present;
    size_t pictures = 0;

    /// Null if the present settings cannot run.
    const Attempt* present() const;
    /// Null if nothing gives confident objects.
    const Attempt* suggested() const { return trials[0].is_contender ? &trials[0] : nullptr; }
};

/// Tries values first, and then ways to resize with the best of those.
Diagnosis try_suspects(const ModelPlan& plan, const std::vector<std::string>& pictures,
                       float score_threshold);

} // namespace npu::cli
