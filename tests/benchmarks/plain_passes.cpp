#include "benchmarks/plain_passes.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/plain_passes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::bench::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

/// The compiler must not give it the vectors that the processors of this path lack.
template <typename T>
__attribute__((optimize("no-tree-vectorize"))) T greatest_in_runs(const T* values, size_t length,
                                                                  size_t runs, size_t step) {
    T best[4] = {values[0], values[0], values[0], values[0]};
    for (; runs-- > 0; values += step) {
        for (size_t at = 0; at + 4 <= length; at += 4) {
            for (size_t lane = 0; lane < 4; ++lane)
                best[lane] = best[lane] > values[at + lane] ? best[lane] : values[at + lane];
        }
    }
    return *std::max_element(best, best + 4);
}

template <typename T>
T greatest(const T* values, size_t count) {
    return greatest_in_runs(values, count, 1, 0);
}

#else

template <class D>
hn::TFromD<D> greatest_lane(D d, hn::Vec<D> vector) {
    hn::TFromD<D> lanes[hn::MaxLanes(d)];
    hn::StoreU(vector, d, lanes);
    return *std::max_element(lanes, lanes + hn::Lanes(d));
}

template <typename T>
T greatest_in_runs(const T* values, size_t length, size_t runs, size_t step) {
    const hn::ScalableTag<T> d;
    const size_t last = length - hn::Lanes(d);
    auto a = hn::LoadU(d, values);
    auto b = a;
    for (; runs >= 2; runs -= 2, values += 2 * step) {
        for (size_t at = 0; at < last; at += hn::Lanes(d)) {
            a = hn::Max(a, hn::LoadU(d, values + at));
            b = hn::Max(b, hn::LoadU(d, values + step + at));
        }
        a = hn::Max(a, hn::LoadU(d, values + last));
        b = hn::Max(b, hn::LoadU(d, values + step + last));
    }
    return greatest_lane(d, hn::Max(a, b));
}

template <typename T>
T greatest(const T* values, size_t count) {
    const hn::ScalableTag<T> d;
    const size_t lanes = hn::Lanes(d);
    auto a = hn::LoadU(d, values);
    auto b = a;
    auto c = a;
    auto e = a;
    // A load that straddles cache lines counts double.
    size_t at = -reinterpret_cast<uintptr_t>(values) % (lanes * sizeof(T)) / sizeof(T);
    for (; at + 4 * lanes <= count; at += 4 * lanes) {
        a = hn::Max(a, hn::LoadU(d, values + at));
        b = hn::Max(b, hn::LoadU(d, values + at + lanes));
        c = hn::Max(c, hn::LoadU(d, values + at + 2 * lanes));
        e = hn::Max(e, hn::LoadU(d, values + at + 3 * lanes));
    }
    T best = greatest_lane(d, hn::Max(hn::Max(a, b), hn::Max(c, e)));
    for (; at < count; ++at)
        best = std::max(best, values[at]);
    return best;
}

#endif

float greatest_float(const float* values, size_t count) {
    return greatest(values, count);
}

int32_t greatest_int(const int32_t* values, size_t count) {
    return greatest(values, count);
}

int8_t greatest_byte(const int8_t* values, size_t count) {
    return greatest(values, count);
}

int8_t greatest_byte_in_runs(const int8_t* values, size_t length, size_t runs, size_t step) {
    return greatest_in_runs(values, length, runs, step);
}

} // namespace npu::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu::bench {

HWY_EXPORT(greatest_float);
HWY_EXPORT(greatest_int);
HWY_EXPORT(greatest_byte);
HWY_EXPORT(greatest_byte_in_runs);

float plain_pass(const float* values, size_t count) {
    return HWY_DYNAMIC_DISPATCH(greatest_float)(values, count);
}

int32_t plain_pass(const int32_t* values, size_t count) {
    return HWY_DYNAMIC_DISPATCH(greatest_int)(values, count);
}

int8_t plain_pass(const int8_t* values, size_t count) {
    return HWY_DYNAMIC_DISPATCH(greatest_byte)(values, count);
}

int8_t plain_pass(const int8_t* values, size_t length, size_t runs, size_t step) {
    return HWY_DYNAMIC_DISPATCH(greatest_byte_in_runs)(values, length, runs, step);
}

} // namespace npu::bench
#endif
