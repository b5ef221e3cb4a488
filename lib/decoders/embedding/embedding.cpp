// A feature extractor's vector.

#include <cmath>

#include "decoders/common/vectors.h"
#include "decoders/registry.h"

namespace npu {

namespace {

constexpr Key kNormalize = Key::flag("normalize", "Whether to scale the vector to a length of 1");

void normalize(std::vector<float>& values) {
    double squares = 0;
    for (const double value : values)
        squares += value * value;
    for (float& value : values)
        value = squares > 0 ? static_cast<float>(value / std::sqrt(squares)) : 0;
}

class EmbeddingDecoder : public Decoder {
public:
    EmbeddingDecoder(std::string path, size_t output) : path_(std::move(path)), output_(output) {}

    Results decode(const Outputs& outputs, const DecodeOptions& options) override {
        Results results;
        results.embeddings.push_back({values_of(outputs.tensors[output_], path_)});
        if (options.settings.flag(kNormalize.name))
            normalize(results.embeddings[0].values);
        return results;
    }

private:
    std::string path_;
    size_t output_;
};

Fit fit(const ModelFacts& model) {
    const auto output = only_vector_in(model);
    if (!output)
        return refusal_of_other_shapes(model);
    Fit fit{model.outputs.size() == 1 ? Fit::Rank::Fallback : Fit::Rank::OnRequest};
    fit.finds_objects = false;
    fit.create = [path = model.path, output] {
        return std::make_unique<EmbeddingDecoder>(path, *output);
    };
    return fit;
}

} // namespace

const DecoderFactory& embedding_decoder() {
    static const DecoderFactory factory{kDecoderVersion, "embedding", fit, {}, {kNormalize}};
    return factory;
}

} // namespace npu
