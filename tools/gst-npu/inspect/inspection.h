#pragma once

#include "infer/model_plan.h"

namespace npu::cli {

/// What a model's file and its side files tell, with no accelerator.
struct Inspection {
    ModelPlan plan;
    Signature signature; ///< With the sizes that a loaded model has, as far as they can be had.
    std::optional<Description> description;
    std::optional<Error> failure; ///< Why there is no description.
};

/// `original` names the model that this one was converted from, or is empty. Throws if the file
/// is refused. Settings that do not fit it are a `failure`, so that its tensors can be shown.
Inspection inspect(const StageSettings& settings, const PixelHints& pixels = {},
                   const std::string& original = "");

} // namespace npu::cli
