#pragma once

#include "core/layer.h"

namespace dpu_emulator {

/// The DPU's hard sigmoid, which takes a sixth as 2731/2^14.
class HardSigmoid {
public:
    explicit HardSigmoid(const Site& site);

    int8_t operator()(int8_t value) const {
        return dpu_round(std::max(0.0, value + three_) * gain_);
    }

private:
    double three_;
    double gain_;
};

/// The last step of a convolution or a sum: from exact values, in units of the output, to bytes.
class Activation {
public:
    explicit Activation(const Site& site);

    void apply(const double* values, int count, int8_t* results) const;

private:
    double slope_ = 1; ///< Below zero.
    double ceiling_ = 127;
    std::vector<int8_t> curve_; ///< What follows the rounding, if anything, from -128 up.
};

} // namespace dpu_emulator
