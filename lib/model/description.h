#pragma once

#include "model/backend.h"
#include "model/crop_keys.h"
#include "model/input_keys.h"
#include "model/statements.h"
#include "npu/decoder.h"

namespace npu {

struct KnownDecoder {
    const DecoderFactory* factory = nullptr;
    std::string file{}; ///< Of its module. Empty for a built-in one.
};

/// All that is known about a loaded model. It is resolved once and then shared.
struct Description {
    /// Checks the tensors. The description is whole after complete().
    Description(std::string model_path, Signature given, const Statements& stated);
    /// Resolves the labels and the pixels, once `fit` is known.
    void complete(const Statements& stated);

    /// Of its file, for the stage.
    std::string name() const;
    /// "class 7" for a class without a name.
    std::string label_of(int class_id) const;
    bool finds_objects() const { return decoder.factory && fit.finds_objects; }
    /// `pixels` with a user's changes. Throws if the input cannot carry the result.
    PixelSettings pixels_with(const PixelHints& overrides) const;
    /// Equal for embeddings that can be compared. 0 for a model that gives none.
    uint64_t embedding_identity(const PixelHints& overrides) const;
    /// Values that suit any model with such an input, whatever it was trained on.
    PixelSettings harmless_pixels() const;

    std::string path;
    Signature signature;
    InputFormat input;
    ModelFacts facts; ///< With no trial.

    KnownDecoder decoder; ///< Without a factory if none fits.
    Fit fit;
    std::string why_no_decoder; ///< Only decoding makes this an error.

    Settings settings;   ///< Every value in force, with its source.
    Settings own_pixels; ///< As they would be without a side file or a user's word.
    PixelSettings pixels;
    Alignment alignment = Alignment::None;
    float context = 0;        ///< See kContext.
    uint64_t fingerprint = 0; ///< Of its file, if it may give embeddings.
    std::optional<Labels> labels;
    std::vector<std::string> warnings;
};

} // namespace npu
