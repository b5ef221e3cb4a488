#pragma once

#include <cmath>

#include "npu/tensor.h"

namespace npu::dpu {

/// A DPU tensor has this many binary places, which may be negative or more than its bits.
inline Quantization quantization_of(int fix_point) {
    return {std::ldexp(1.F, -fix_point), 0};
}

} // namespace npu::dpu
