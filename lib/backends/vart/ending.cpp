#include "backends/vart/ending.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace npu::xmodel {

namespace {

template <typename T, typename Share>
void softmax(const T* logits, int64_t count, int64_t classes, float* probabilities, Share share) {
    for (float* row = probabilities; row != probabilities + count;
         row += classes, logits += classes) {
        const T peak = *std::max_element(logits, logits + classes);
        float total = 0;
        for (int64_t index = 0; index < classes; ++index)
            total += row[index] = share(peak - logits[index]);
        for (int64_t index = 0; index < classes; ++index)
            row[index] /= total;
    }
}

/// An SSD has tens of thousands of scores, but their bytes have only 256 exponentials.
void softmax_of_bytes(const TensorView& logits, int64_t classes, float* probabilities) {
    std::array<float, 256> shares{};
    for (size_t gap = 0; gap < shares.size(); ++gap)
        shares[gap] = std::exp(-logits.info->quantization.scale * gap);
    softmax(reinterpret_cast<const int8_t*>(logits.data), logits.info->element_count(), classes,
            probabilities, [&](int gap) { return shares[gap]; });
}

} // namespace

void Ending::compute(const std::function<TensorView(const std::string&)>& buffer_named,
                     float* values) const {
    if (step == Step::Read) {
        const TensorView tensor = buffer_named(buffer);
        const int64_t size = tensor.info->strides.back();
        for (int64_t index = 0; index < count; ++index)
            values[index] = tensor.at_byte(index * size);
    } else if (step == Step::Softmax) {
        const Ending& logits = inputs[0];
        if (logits.step == Step::Read && buffer_named(logits.buffer).info->type == DataType::Int8)
            return softmax_of_bytes(buffer_named(logits.buffer), count / rows, values);
        logits.compute(buffer_named, values);
        softmax(values, count, count / rows, values, [](float gap) { return std::exp(-gap); });
    } else {
        std::vector<float> part;
        for (const Ending& input : inputs) {
            part.resize(input.count);
            input.compute(buffer_named, part.data());
            const int64_t length = input.count / rows;
            for (int64_t row = 0; row < rows; ++row)
                std::copy_n(&part[row * length], length, values + row * (count / rows));
            values += length;
        }
    }
}

} // namespace npu::xmodel
