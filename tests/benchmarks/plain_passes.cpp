#include "benchmarks/plain_passes.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/plain_passes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::bench::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
T greatest(const T* values, size_t count) {
    const hn::ScalableTag<T> d;
    const size_t lanes = hn::Lanes(d);
    auto a = hn::Set(d, values[0]);
    auto b = a;
    auto c = a;
    auto e = a;
    size_t at = 0;
    for (; at + 4 * lanes <= count; at += 4 * lanes) {
        a = hn::Max(a, hn::LoadU(d, values + at));
        b = hn::Max(b, hn::LoadU(d, values + at + lanes));
        c = hn::Max(c, hn::LoadU(d, values + at + 2 * lanes));
        e = hn::Max(e, hn::LoadU(d, values + at + 3 * lanes));
    }
    T last[hn::MaxLanes(d)];
    hn::StoreU(hn::Max(hn::Max(a, b), hn::Max(c, e)), d, last);
    T best = *std::max_element(last, last + lanes);
    for (; at < count; ++at)
        best = std::max(best, values[at]);
    return best;
}

float greatest_float(const float* values, size_t count) {
    return greatest(values, count);
}

int32_t greatest_int(const int32_t* values, size_t count) {
    return greatest(values, count);
}

int8_t greatest_byte(const int8_t* values, size_t count) {
    return greatest(values, count);
}

} // namespace npu::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu::bench {

HWY_EXPORT(greatest_float);
HWY_EXPORT(greatest_int);
HWY_EXPORT(greatest_byte);

float plain_pass(const float* values, size_t count) {
    return HWY_DYNAMIC_DISPATCH(greatest_float)(values, count);
}

int32_t plain_pass(const int32_t* values, size_t count) {
    return HWY_DYNAMIC_DISPATCH(greatest_int)(values, count);
}

int8_t plain_pass(const int8_t* values, size_t count) {
    return HWY_DYNAMIC_DISPATCH(greatest_byte)(values, count);
}

} // namespace npu::bench
#endif
