#pragma once

#include "compare/layer.h"

namespace npu::cli {

/// How alike two tensors are, over any number of pictures, in constant memory. A is the reference.
class Similarity {
public:
    struct Spread {
        double mean = 0;
        double deviation = 0;
    };

    /// The two are equally long. Pairs with a NaN or an infinity are only counted.
    void add(const Values& a, const Values& b);
    void operator+=(const Similarity& other);

    /// 1 if both are all zeros, and 0 if only one is.
    double cosine() const;
    /// The cosine once the means are taken off. Unrelated tensors of one sign come out near 0.
    double correlation() const;
    double max_error() const { return max_error_; }
    /// |a - b| / |a|, or 1 if only A is all zeros.
    double relative_distance() const;
    /// |b| / |a|, to which the cosine is blind.
    double gain() const;
    Spread of_a() const { return spread(a_, aa_); }
    Spread of_b() const { return spread(b_, bb_); }
    /// Where B or A is not a finite number and the other is not the same.
    size_t not_finite() const { return not_finite_; }

private:
    Spread spread(double sum, double squares) const;

    size_t count_ = 0;
    size_t not_finite_ = 0;
    double a_ = 0;
    double b_ = 0;
    double aa_ = 0;
    double bb_ = 0;
    double ab_ = 0;
    double errors_ = 0; ///< Squared.
    double max_error_ = 0;
};

} // namespace npu::cli
