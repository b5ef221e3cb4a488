// A classifier's best classes.

#include <numeric>

#include "decoders/common/shapes.h"
#include "decoders/common/shared_keys.h"
#include "decoders/common/vectors.h"
#include "decoders/registry.h"

namespace npu {

namespace {

constexpr char kClassifier[] = "classifier";
constexpr Key kTopK = Key::integer("top-k", 1, kMaxClasses, "5", "The most classes to report");
constexpr Key kLeastScore =
    Key::number(kScoreThreshold.name, 0, 1, "0", "The least score of a class");

class ClassDecoder : public Decoder {
public:
    ClassDecoder(std::string path, size_t output, std::optional<ScoreKind> kind)
        : path_(std::move(path)), output_(output), kind_(kind) {}

    Results decode(const Outputs& outputs, const DecodeOptions& options) override {
        const TensorView& tensor = outputs.tensors[output_];
        std::vector<float> scores = values_of(tensor, path_);
        if (kind_ ? kind_ == ScoreKind::Logits : !sums_to_one(scores, *tensor.info))
            apply_softmax(scores);

        std::vector<int> ids(scores.size());
        std::iota(ids.begin(), ids.end(), 0);
        const size_t most = *options.settings.number(kTopK.name);
        const auto end = ids.begin() + std::min(most, ids.size());
        std::partial_sort(ids.begin(), end, ids.end(), [&](int a, int b) {
            return std::pair(scores[b], a) < std::pair(scores[a], b);
        });

        Results results;
        for (auto id = ids.begin(); id != end && scores[*id] >= options.score_threshold; ++id)
            results.classes.push_back({*id, "", scores[*id]});
        return results;
    }

private:
    std::string path_;
    size_t output_;
    std::optional<ScoreKind> kind_;
};

Settings stated_by_exporter(const ModelFacts& model) {
    Settings settings;
    if (task_of(model) == "classify") {
        settings.set(kFamily.name, kClassifier, Source::Model);
        settings.set(kScores.name, "probabilities", Source::Model);
    } else if (!metadata_of(model, "stride").empty() && task_of(model).empty() &&
               !metadata_of(model, "names").empty()) {
        // YOLOv5 gives its classifiers a detector's metadata, but trains them as ImageNet's.
        settings.set(kFamily.name, kClassifier, Source::Model);
        settings.set(kMean.name, "123.675,116.28,103.53", Source::Model);
        settings.set(kScale.name, "1/58.395,1/57.12,1/57.375", Source::Model);
        settings.set(kResize.name, "crop", Source::Model);
    }
    return settings;
}

bool trial_sums_to_one(const ModelFacts& model, size_t output) {
    const auto* tried = model.outputs[output].element_count() > 1 ? model.trial() : nullptr;
    if (!tried)
        return false;
    try {
        const auto values = values_of((*tried)[output], model.path);
        return *std::max_element(values.begin(), values.end()) > 0 &&
               sums_to_one(values, model.outputs[output]);
    } catch (const Error&) {
        return false;
    }
}

Fit fit(const ModelFacts& model) {
    const auto output = only_vector_in(model);
    if (!output)
        return refusal_of_other_shapes(model);
    const std::string family = model.settings.text(kFamily.name);
    if (family == embedding_decoder().name)
        return Fit::no("Its family is embedding, so its values are not class scores.");

    Fit fit{Fit::Rank::OnRequest};
    fit.finds_objects = false;
    fit.class_count = model.outputs[*output].element_count();
    if (model.outputs.size() == 1) {
        fit.settings = stated_by_exporter(model);
        if (!family.empty() || !model.labels.empty()) {
            fit.rank = Fit::Rank::Evidence;
        } else if (trial_sums_to_one(model, *output)) {
            fit.rank = Fit::Rank::Evidence;
            fit.settings.set(kFamily.name, kClassifier, Source::Values);
        }
    }
    Settings all = fit.settings;
    all.overlay(model.settings);
    fit.create = [path = model.path, output, kind = choice_in(all, kScores.name, kScoreKinds)] {
        return std::make_unique<ClassDecoder>(path, *output, kind);
    };
    return fit;
}

/// Upstream's ids.
std::string family_called(std::string_view text) {
    const bool is_id = same_name(text, "classification-generic-out") ||
                       same_name(text, "classification-generic-softmaxed-out");
    return is_id ? kClassifier : "";
}

} // namespace

const DecoderFactory& classes_decoder() {
    static const DecoderFactory factory{
        kDecoderVersion,      "classes",     fit,          {kScores},
        {kTopK, kLeastScore}, {kClassifier}, family_called};
    return factory;
}

} // namespace npu
