#pragma once

#include <functional>

#include "npu/tensor.h"

namespace npu::xmodel {

/// How an output of the model comes from those of a runner. Reshaping needs no step.
struct Ending {
    enum class Step { Read, Softmax, Join };

    Step step = Step::Read;
    std::string buffer{}; ///< The name of the runner's output to read.
    int64_t count = 0;    ///< Of its values.
    int64_t rows = 1;     ///< A softmax and a join work on each of these alone.
    std::vector<Ending> inputs{};

    /// Writes `count` values.
    void compute(const std::function<TensorView(const std::string&)>& buffer_named,
                 float* values) const;
};

} // namespace npu::xmodel
