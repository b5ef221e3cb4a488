#include "decoders/common/rivals.h"

#include <algorithm>
#include <cmath>
#include <numeric>

// As in at_least.cpp.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#define GetIndex GetIndexOfRivalsTarget

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "decoders/common/rivals.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::rivals::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

size_t skip_pairs(const int8_t* logits, size_t row, size_t rows, int16_t lead) {
    const hn::ScalableTag<int16_t> d;
    const size_t lanes = hn::Lanes(d);
    const auto lead_at = [&](size_t at) {
        const auto pairs = hn::LoadU(d, reinterpret_cast<const int16_t*>(logits) + at);
        return hn::Sub(hn::ShiftRight<8>(pairs), hn::ShiftRight<8>(hn::ShiftLeft<8>(pairs)));
    };
    const auto is_below = [&](auto leads) {
        return hn::AllTrue(d, hn::Lt(leads, hn::Set(d, lead)));
    };
    while (row + 4 * lanes <= rows &&
           is_below(hn::Max(hn::Max(lead_at(row), lead_at(row + lanes)),
                            hn::Max(lead_at(row + 2 * lanes), lead_at(row + 3 * lanes)))))
        row += 4 * lanes;
    while (row < rows && logits[2 * row + 1] - logits[2 * row] < lead)
        ++row;
    return row;
}

/// The first of `count` scores that reaches its bar. The bars repeat after `period`.
size_t skip_below(const float* scores, size_t count, const float* bars, size_t period) {
    const hn::CappedTag<float, 16> d;
    const size_t lanes = hn::Lanes(d);
    size_t at = 0;
    size_t phase = 0;
    const auto reaches = [&](size_t ahead) {
        return hn::Ge(hn::LoadU(d, scores + at + ahead), hn::LoadU(d, bars + phase + ahead));
    };
    while (at + 4 * lanes <= count &&
           hn::AllFalse(d, hn::Or(hn::Or(reaches(0), reaches(lanes)),
                                  hn::Or(reaches(2 * lanes), reaches(3 * lanes))))) {
        at += 4 * lanes;
        phase = phase + 4 * lanes == period ? 0 : phase + 4 * lanes;
    }
    while (at < count && !(scores[at] >= bars[phase++]))
        ++at;
    return at;
}

} // namespace npu::rivals::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu::rivals {

HWY_EXPORT(skip_pairs);
HWY_EXPORT(skip_below);

size_t skip_logit_pairs(const int8_t* logits, size_t from, size_t rows, int lead) {
    return HWY_DYNAMIC_DISPATCH(skip_pairs)(logits, from, rows, std::clamp(lead, -256, 256));
}

ProbabilitySearch::ProbabilitySearch(size_t classes, float threshold) : classes_(classes) {
    constexpr size_t kFourVectors = 64;
    bars_.assign(std::lcm(classes, kFourVectors), threshold);
    for (size_t index = 0; index < bars_.size(); index += classes)
        bars_[index] = NAN;
}

size_t ProbabilitySearch::skip(const float* scores, size_t from, size_t rows) const {
    const size_t at = HWY_DYNAMIC_DISPATCH(skip_below)(
        scores + from * classes_, (rows - from) * classes_, bars_.data(), bars_.size());
    return from + at / classes_;
}

} // namespace npu::rivals
#endif
