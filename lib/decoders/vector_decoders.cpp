#include "decoders/vector_decoders.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace npu {

namespace {

const TensorView& only_vector(const Outputs& outputs, const char* purpose) {
    const auto& tensors = outputs.tensors;
    const auto is_vector = [](const TensorView& tensor) { return tensor.info->is_vector(); };
    if (std::count_if(tensors.begin(), tensors.end(), is_vector) == 1)
        return *std::find_if(tensors.begin(), tensors.end(), is_vector);

    std::vector<std::string> shapes;
    shapes.reserve(tensors.size());
    for (const TensorView& tensor : tensors)
        shapes.push_back(to_string(tensor.info->shape));
    throw Error(Error::Kind::Model, purpose, " takes one output [1,N], but ", outputs.model->path,
                " gives ", join(shapes, " "),
                outputs.model->head ? ". It is a detector: use npuyolodecode."
                                    : ". Export the model with that one output.");
}

std::vector<float> values_of(const TensorView& tensor, const Description& model) {
    std::vector<float> values(tensor.info->element_count());
    for (size_t index = 0; index < values.size(); ++index) {
        values[index] = tensor.at(index);
        if (!std::isfinite(values[index]))
            throw Error(Error::Kind::Model, model.path, " gave a value of ", values[index],
                        ". Check mean and scale, and the model's export.");
    }
    return values;
}

bool sums_to_one(const std::vector<float>& values, const TensorInfo& tensor) {
    // Quantisation rounds the many small probabilities down to nothing.
    const float step = is_integer(tensor.type) ? tensor.quantization.scale : 0;
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    return *least >= 0 && *most <= 1 + step &&
           std::abs(sum - 1) <= 0.05 + step * static_cast<double>(values.size()) / 2;
}

void apply_softmax(std::vector<float>& values) {
    // A lone logit is the odds of its one class.
    const float rival = values.size() == 1 ? 0 : -INFINITY;
    const float peak = std::max(rival, *std::max_element(values.begin(), values.end()));
    float total = std::exp(rival - peak);
    for (float& value : values)
        total += value = std::exp(value - peak);
    for (float& value : values)
        value /= total;
}

} // namespace

std::vector<Classification> decode_classes(const Outputs& outputs, const ClassSettings& settings) {
    const Description& model = *outputs.model;
    if (model.family == Family::Embedding)
        throw Error(Error::Kind::Settings, "The family of ", model.path,
                    " is embedding, so its values are not class scores. Use npuembeddecode.");
    const TensorView& tensor = only_vector(outputs, "A classifier");
    std::vector<float> scores = values_of(tensor, model);
    if (model.scores ? model.scores == ScoreKind::Logits : !sums_to_one(scores, *tensor.info))
        apply_softmax(scores);

    std::vector<int> ids(scores.size());
    std::iota(ids.begin(), ids.end(), 0);
    const auto end = ids.begin() + std::min<size_t>(settings.top_k, ids.size());
    std::partial_sort(ids.begin(), end, ids.end(), [&](int a, int b) {
        return std::pair(scores[b], a) < std::pair(scores[a], b);
    });

    std::vector<Classification> classes;
    for (auto id = ids.begin(); id != end && scores[*id] >= settings.score_threshold; ++id)
        classes.push_back({*id, model.label_of(*id), scores[*id]});
    return classes;
}

std::vector<float> decode_embedding(const Outputs& outputs, bool normalize) {
    std::vector<float> values = values_of(only_vector(outputs, "An embedding"), *outputs.model);
    double squares = 0;
    for (const double value : values)
        squares += value * value;
    if (normalize && squares > 0) {
        for (float& value : values)
            value = static_cast<float>(value / std::sqrt(squares));
    }
    return values;
}

} // namespace npu
