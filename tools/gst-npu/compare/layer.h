#pragma once

#include <functional>

#include "dump/dump.h"

namespace npu::cli {

/// Real values in row-major order.
using Values = std::vector<float>;

/// One tensor of one run. Its values are made on demand, so that only two are held at a time.
struct Layer {
    std::string name;
    TensorRole role = TensorRole::Layer;
    Dims shape;       ///< Empty if a dump does not tell.
    std::string type; ///< As stored.
    std::function<Values()> load;
};

using Layers = std::vector<Layer>;

Values values_of(const TensorView& tensor);

/// Reads `values` as a table of `rows` rows and turns it over, which is all that tells CHW from
/// HWC.
Values transposed(Values values, size_t rows);

/// A name without what compilers and dump tools add to it or change in it.
std::string plain_name(std::string_view name);

} // namespace npu::cli
