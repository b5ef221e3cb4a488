#include "compare/similarity.h"

#include <algorithm>
#include <cmath>

namespace npu::cli {

void Similarity::add(const Values& a, const Values& b) {
    for (size_t index = 0; index < a.size(); ++index) {
        const double x = a[index];
        const double y = b[index];
        if (!std::isfinite(x + y)) {
            not_finite_ += x != y && !(std::isnan(x) && std::isnan(y));
            continue;
        }
        ++count_;
        a_ += x;
        b_ += y;
        aa_ += x * x;
        bb_ += y * y;
        ab_ += x * y;
        errors_ += (x - y) * (x - y);
        max_error_ = std::max(max_error_, std::abs(x - y));
    }
}

void Similarity::operator+=(const Similarity& other) {
    count_ += other.count_;
    not_finite_ += other.not_finite_;
    for (const auto sum : {&Similarity::a_, &Similarity::b_, &Similarity::aa_, &Similarity::bb_,
                           &Similarity::ab_, &Similarity::errors_})
        this->*sum += other.*sum;
    max_error_ = std::max(max_error_, other.max_error_);
}

double Similarity::cosine() const {
    if (errors_ == 0)
        return 1;
    return aa_ == 0 || bb_ == 0 ? 0 : std::clamp(ab_ / std::sqrt(aa_ * bb_), -1.0, 1.0);
}

double Similarity::correlation() const {
    const Spread a = of_a();
    const Spread b = of_b();
    if (errors_ == 0 || a.deviation == 0 || b.deviation == 0)
        return errors_ == 0;
    return std::clamp((ab_ / count_ - a.mean * b.mean) / (a.deviation * b.deviation), -1.0, 1.0);
}

double Similarity::relative_distance() const {
    return aa_ == 0 ? errors_ > 0 : std::sqrt(errors_ / aa_);
}

double Similarity::gain() const {
    return aa_ == 0 ? 1 : std::sqrt(bb_ / aa_);
}

Similarity::Spread Similarity::spread(double sum, double squares) const {
    if (count_ == 0)
        return {};
    const double mean = sum / count_;
    return {mean, std::sqrt(std::max(0.0, squares / count_ - mean * mean))};
}

} // namespace npu::cli
