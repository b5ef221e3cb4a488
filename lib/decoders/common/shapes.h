#pragma once

#include <cmath>

#include "base/text.h"
#include "npu/decoder.h"

// What most decoders ask of a model.

namespace npu {

inline float sigmoid(float logit) {
    return 1 / (1 + std::exp(-logit));
}

inline int cells_along(int pixels, int stride) {
    return (pixels + stride - 1) / stride;
}

/// For errors.
inline std::string shapes_of(const std::vector<TensorInfo>& outputs) {
    std::vector<std::string> shapes;
    shapes.reserve(outputs.size());
    for (const TensorInfo& output : outputs)
        shapes.push_back(to_string(output.shape));
    return join(shapes, " ");
}

/// Empty if there is no such key.
inline std::string metadata_of(const ModelFacts& model, const char* key) {
    const auto found = model.metadata.find(key);
    return found == model.metadata.end() ? "" : found->second;
}

/// Ultralytics' name for what the model does, or nothing for another exporter's.
inline std::string task_of(const ModelFacts& model) {
    return metadata_of(model, "stride").empty() ? "" : metadata_of(model, "task");
}

} // namespace npu
