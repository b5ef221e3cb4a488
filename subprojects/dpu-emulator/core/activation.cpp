#include "core/activation.h"

#include <cmath>

namespace dpu_emulator {

HardSigmoid::HardSigmoid(const Site& site)
    : three_(std::ldexp(3, site.op.get_attr<int>("hsigmoid_in"))),
      gain_(std::ldexp(2731, -site.op.get_attr<int>("shift_hsigmoid"))) {}

Activation::Activation(const Site& site) {
    const auto kind = site.attribute<std::string>("nonlinear", "NONE");
    if (kind == "RELU" || kind == "RELU6") {
        slope_ = 0;
        // The hardware's six has four binary places, whatever the output's.
        if (kind == "RELU6" && site.output.fix_point <= 4)
            ceiling_ = 6 << 4;
    } else if (kind == "LEAKYRELU") {
        slope_ = site.attribute("LEAKYRELU_alpha", 26 / 256.F);
    } else if (kind == "PRELU") {
        slope_ =
            std::ldexp(site.op.get_attr<int>("prelu_in"), -site.op.get_attr<int>("prelu_shift"));
    } else if (kind == "HSIGMOID" || kind == "HSWISH") {
        const HardSigmoid sigmoid(site);
        const int shift = site.attribute("shift_hswish", 0);
        for (int value = -128; value <= 127; ++value) {
            const int8_t gate = sigmoid(value);
            curve_.push_back(kind == "HSWISH" ? dpu_round(std::ldexp(value * gate, -shift)) : gate);
        }
    } else if (kind != "NONE" && !kind.empty()) {
        throw Refusal(site.op, "the activation " + kind);
    }
}

void Activation::apply(const double* values, int count, int8_t* results) const {
    for (int index = 0; index < count; ++index) {
        const double bent = std::max(values[index], 0.0) + std::min(values[index], 0.0) * slope_;
        results[index] = dpu_round(std::min(bent, ceiling_));
    }
    for (int index = 0; index < count && !curve_.empty(); ++index)
        results[index] = curve_[results[index] + 128];
}

} // namespace dpu_emulator
