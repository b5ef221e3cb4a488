#pragma once

#include "cli/json.h"
#include "npu/tensor.h"

namespace npu::cli {

/// With the keys of a dump's index.
inline Json tensor_json(const TensorInfo& tensor) {
    return {{"name", tensor.name},
            {"type", name_of(tensor.type)},
            {"shape", tensor.shape},
            {"scale", json_number(tensor.quantization.scale)},
            {"zero_point", tensor.quantization.zero_point}};
}

} // namespace npu::cli
