#pragma once

#include "infer/model_plan.h"

// The settings that diagnose tries.

namespace npu::cli {

/// Keys of a .modelinfo, with their values.
using Values = std::vector<std::pair<std::string, std::string>>;

/// family, scores and coordinates.
Values values_of(const Description& model);
/// color-order, mean, scale and resize.
Values values_of(const PixelSettings& pixels);
/// Those of `values` that `other` lacks, or has another value for.
Values values_unlike(const Values& values, const Values& other);

/// One way to decode a model's outputs.
struct Reading {
    std::shared_ptr<const Description> model; ///< It finds objects.
    PixelSettings defaults;                   ///< What its family usually takes.
};

struct Readings {
    /// Those that the shapes allow. No two decode alike, and the present one is the first.
    std::vector<Reading> all;
    std::string why_no_present; ///< If the present settings do not fit the shapes.
};

/// Throws if the model cannot be a detector.
Readings readings_of(const ModelPlan& plan, const Signature& signature,
                     const std::shared_ptr<RequestPool>& pool);

/// `base` first, then with each usual normalisation and colour order that the input can carry.
std::vector<PixelSettings> value_suspects(const PixelSettings& base, const Reading& reading);
/// `base` with each colour order, and each usual way to resize but its own.
std::vector<PixelSettings> resize_suspects(const PixelSettings& base, const Reading& reading);

PixelHints as_overrides(const PixelSettings& pixels);

} // namespace npu::cli
