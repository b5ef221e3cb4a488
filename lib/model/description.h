#pragma once

#include "model/backend.h"
#include "decoders/yolo/head.h"

namespace npu {

/// All that is known about a loaded model. It is resolved once and then shared.
struct Description {
    std::string path;
    Signature signature;
    InputFormat input;
    PixelSettings pixels;

    std::optional<Family> family; ///< As stated.
    std::optional<Head> head;
    std::string why_no_head; ///< Only a YOLO decoder makes this an error.
    std::optional<Labels> labels;
    std::optional<ScoreKind> scores;

    std::vector<std::string> assumptions; ///< Each ends with the key that overrides it.
    std::vector<std::string> warnings;

    /// "class 7" for a class without a name.
    std::string label_of(int class_id) const;

    /// `pixels` with a user's changes. Throws if the input cannot carry the result.
    PixelSettings pixels_with(const PixelHints& overrides) const;
};

/// Completes `hints` from the tensors' shapes and each family's customs.
Description describe_model(std::string path, Signature signature, const Hints& hints);

} // namespace npu
