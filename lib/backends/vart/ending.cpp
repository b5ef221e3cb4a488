#include "backends/vart/softmax.h"

#include <algorithm>
#include <cmath>

namespace npu::xmodel {

void softmax(const TensorView& logits, float* probabilities) {
    const int64_t count = logits.info->element_count();
    const int64_t step = logits.info->strides.back();
    for (int64_t index = 0; index < count; ++index)
        probabilities[index] = logits.at_byte(index * step);

    const int64_t classes = logits.info->shape.back();
    for (float* row = probabilities; row != probabilities + count; row += classes) {
        const float peak = *std::max_element(row, row + classes);
        float total = 0;
        for (int64_t index = 0; index < classes; ++index)
            total += row[index] = std::exp(row[index] - peak);
        for (int64_t index = 0; index < classes; ++index)
            row[index] /= total;
    }
}

} // namespace npu::xmodel
