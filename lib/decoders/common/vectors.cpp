#include "decoders/common/vectors.h"

#include <algorithm>
#include <numeric>

#include "decoders/common/shapes.h"

namespace npu {

std::optional<size_t> only_vector_in(const ModelFacts& model) {
    const auto& outputs = model.outputs;
    const auto is_vector = std::mem_fn(&TensorInfo::is_vector);
    if (std::count_if(outputs.begin(), outputs.end(), is_vector) != 1)
        return std::nullopt;
    return std::find_if(outputs.begin(), outputs.end(), is_vector) - outputs.begin();
}

Fit refusal_of_other_shapes(const ModelFacts& model) {
    return Fit::no(concat("That takes one output [1,N], but the model gives ",
                          shapes_of(model.outputs), ". Export it with that one output."));
}

std::vector<float> values_of(const TensorView& tensor, const std::string& path) {
    std::vector<float> values(tensor.info->element_count());
    if (values.empty())
        throw Error(Error::Kind::Model, path, " gave an empty output. Check the model's export.");
    for (size_t index = 0; index < values.size(); ++index) {
        values[index] = tensor.at(index);
        if (!std::isfinite(values[index]))
            throw Error(Error::Kind::Model, path, " gave a value of ", values[index],
                        ". Check mean and scale, and the model's export.");
    }
    return values;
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

bool sums_to_one(const std::vector<float>& values, const TensorInfo& tensor) {
    // Quantisation rounds the many small probabilities down to nothing.
    const float step = is_integer(tensor.type) ? tensor.quantization.scale : 0;
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    return *least >= 0 && *most <= 1 + step &&
           std::abs(sum - 1) <= 0.05 + step * static_cast<double>(values.size()) / 2;
}

} // namespace npu
