#include "decoders/common/at_least.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "base/words.h"
#include "media/half.h"

// Cores with SVE also have NEON, and its four kinds would be most of this file's code. GetIndex is
// renamed for the reason that kernels_vector.cpp gives.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#define GetIndex GetIndexOfSearchingTarget

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "decoders/common/at_least.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {

namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A search compares lanes with one end of the range, so that it needs one instruction a vector.
// Signed lanes and bytes pass from that edge up. Wider unsigned ones hold floats, and pass below
// it.
template <typename Lane>
constexpr bool kPassesBelow = std::is_unsigned_v<Lane> && sizeof(Lane) > 1;

template <typename T>
T load(const void* aligned) {
    T value;
    std::memcpy(&value, __builtin_assume_aligned(aligned, sizeof value), sizeof value);
    return value;
}

template <typename Lane>
size_t skip_lanes(const Lane* lanes, size_t at, size_t count, Lane edge) {
#pragma GCC unroll 8
    for (; at < count; ++at) {
        const auto lane = load<Lane>(lanes + at);
        if (kPassesBelow<Lane> ? lane <= edge : lane >= edge)
            break;
    }
    return at;
}

/// The lanes from `lane` to the next multiple of `bytes`.
template <typename Lane>
size_t lanes_to_boundary(const Lane* lane, size_t bytes) {
    return (-reinterpret_cast<uintptr_t>(lane) & (bytes - 1)) / sizeof(Lane);
}

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

/// Skips so many words at a time, while `tops_of` sets the top bit of none of their bytes.
template <int Words, typename Tops>
size_t skip_words_by(const uint8_t* bytes, size_t at, size_t count, Tops tops_of) {
    for (; at + Words * sizeof(Word) <= count; at += Words * sizeof(Word)) {
        Word tops = 0;
#pragma GCC unroll 10
        for (int index = 0; index < Words; ++index)
            tops |= tops_of(load_word(bytes + at + index * sizeof(Word)));
        if (tops & in_each_byte(0x80))
            break;
    }
    return at;
}

/// Without vectors, a word still compares all its bytes at once.
template <typename Lane>
size_t skip_words(const Lane* lanes, size_t at, size_t count, Lane edge) {
    constexpr uint8_t kSign = std::is_signed_v<Lane> ? 0x80 : 0;
    const auto skip = [&](auto tops_of) {
        // Ten words are a cell's 80 classes.
        const auto* bytes = reinterpret_cast<const uint8_t*>(lanes);
        return skip_words_by<1>(bytes, skip_words_by<10>(bytes, at, count, tops_of), count,
                                tops_of);
    };
    const int least = static_cast<uint8_t>(edge) ^ kSign;
    if (least <= 0x80) {
        // Only a byte that passes can carry into the next.
        return skip([rest = in_each_byte(0x80 - least)](Word word) {
            word ^= in_each_byte(kSign);
            return word | (word + rest);
        });
    }
    return skip([rest = in_each_byte(0x100 - least)](Word word) {
        return (word ^ in_each_byte(kSign)) & ((word & in_each_byte(0x7F)) + rest);
    });
}

template <typename Lane>
size_t skip_misses(const Lane* lanes, size_t at, size_t count, Lane edge) {
    if constexpr (sizeof(Lane) == 1) {
        const size_t aligned = std::min(count, at + lanes_to_boundary(lanes + at, sizeof(size_t)));
        at = skip_lanes(lanes, at, aligned, edge);
        if (at == aligned)
            at = skip_words(lanes, at, count, edge);
    }
    return skip_lanes(lanes, at, count, edge);
}

template <typename Lane>
size_t skip_groups_of_runs(const AtLeast::Runs& /*runs*/, size_t at, Lane /*edge*/) {
    return at;
}

#else

template <class Vector>
HWY_INLINE Vector likelier(Vector a, Vector b, bool passes_below) {
    return passes_below ? hn::Min(a, b) : hn::Max(a, b);
}

/// Of `Count` vectors that are `step` bytes apart, the lanes that come nearest to passing.
template <int Count, class D>
HWY_INLINE hn::Vec<D> likeliest(D d, const hn::TFromD<D>* first, ptrdiff_t step) {
    // A chain keeps the loads in the order that the processor's prefetcher expects.
    auto best = hn::LoadU(d, first);
#pragma GCC unroll 16
    for (int index = 1; index < Count; ++index) {
        const auto* next = reinterpret_cast<const std::byte*>(first) + index * step;
        best = likelier(best, hn::LoadU(d, reinterpret_cast<decltype(first)>(next)),
                        kPassesBelow<hn::TFromD<D>>);
    }
    return best;
}

template <class D>
HWY_INLINE hn::Mask<D> passing(D d, hn::Vec<D> lanes, hn::TFromD<D> edge) {
    return hn::Eq(likelier(lanes, hn::Set(d, edge), kPassesBelow<hn::TFromD<D>>), lanes);
}

template <typename Lane>
size_t skip_misses(const Lane* lanes, size_t at, size_t count, Lane edge) {
    // Taking a verdict out of a vector is slow on Arm, so many vectors share one.
    constexpr size_t kVectors = sizeof(Lane) == 1 ? 16 : 8;
    const hn::ScalableTag<Lane> d;
    const size_t size = hn::Lanes(d);
    const size_t bytes = size * sizeof(Lane);
    const auto any_pass = [&](size_t first) HWY_ATTR {
        return !hn::AllFalse(d, passing(d, hn::LoadU(d, lanes + first), edge));
    };

    if (at + size <= count && !any_pass(at)) {
        at += lanes_to_boundary(lanes + at, bytes);
        while (at + kVectors * size <= count &&
               hn::AllFalse(d, passing(d, likeliest<kVectors>(d, lanes + at, bytes), edge)))
            at += kVectors * size;
        while (at + size <= count && !any_pass(at))
            at += size;
    }
    if (at + size <= count)
        return at + hn::FindFirstTrue(d, passing(d, hn::LoadU(d, lanes + at), edge));
    return count >= size && !any_pass(count - size) ? count : skip_lanes(lanes, at, count, edge);
}

/// The last vector of each run overlaps the one before it.
template <class D>
size_t skip_groups_with(D d, const AtLeast::Runs& runs, size_t at, hn::TFromD<D> edge) {
    using Lane = hn::TFromD<D>;
    constexpr size_t kRuns = 4;
    const size_t last = runs.length - hn::Lanes(d);
    const ptrdiff_t step = runs.stride;
    for (; at + kRuns <= runs.count; at += kRuns) {
        const auto* first = reinterpret_cast<const Lane*>(runs[at]);
        auto best = likeliest<kRuns>(d, first + last, step);
        for (size_t lane = 0; lane < last; lane += hn::Lanes(d))
            best = likelier(best, likeliest<kRuns>(d, first + lane, step), kPassesBelow<Lane>);
        if (!hn::AllFalse(d, passing(d, best, edge)))
            break;
    }
    return at;
}

template <typename Lane>
size_t skip_groups_of_runs(const AtLeast::Runs& runs, size_t at, Lane edge) {
    const hn::ScalableTag<Lane> wide;
    const hn::CappedTag<Lane, 16 / sizeof(Lane)> narrow;
    if (runs.length >= hn::Lanes(wide))
        return skip_groups_with(wide, runs, at, edge);
    return runs.length >= hn::Lanes(narrow) ? skip_groups_with(narrow, runs, at, edge) : at;
}

#endif

template <typename Lane>
size_t skip_runs_of(const AtLeast::Runs& runs, size_t at, Lane edge) {
    const auto run = [&] { return reinterpret_cast<const Lane*>(runs[at]); };
    if (runs.length == 1) {
        while (at < runs.count && skip_lanes(run(), 0, 1, edge) == 1)
            ++at;
        return at;
    }
    at = skip_groups_of_runs(runs, at, edge);
    while (at < runs.count && skip_misses(run(), 0, runs.length, edge) == runs.length)
        ++at;
    return at;
}

/// Calls `skip` with the edge, in the type of the lanes.
template <typename Skip>
size_t with_edge(const AtLeast::Range& range, size_t from, Skip skip) {
    switch (range.width) {
    case 1:
        return range.is_signed ? skip(int8_t(range.low)) : skip(uint8_t(range.low));
    case 2:
        return range.is_signed ? skip(int16_t(range.low)) : skip(uint16_t(range.span));
    case 4:
        return range.is_signed ? skip(int32_t(range.low)) : skip(uint32_t(range.span));
    default:
        return from;
    }
}

} // namespace

size_t skip(const std::byte* elements, size_t from, size_t count, const AtLeast::Range& range) {
    return with_edge(range, from, [&](auto edge) {
        return skip_misses(reinterpret_cast<const decltype(edge)*>(elements), from, count, edge);
    });
}

size_t skip_short_runs(const AtLeast::Runs& runs, size_t from, const AtLeast::Range& range) {
    return with_edge(range, from, [&](auto edge) { return skip_runs_of(runs, from, edge); });
}

} // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {

HWY_EXPORT(skip);
HWY_EXPORT(skip_short_runs);

namespace {

uint64_t bits_of(float value, DataType type) {
    if (type == DataType::Float32)
        return bit_cast<uint32_t>(value);
    return type == DataType::Float16 ? to_float16(value) : to_bfloat16(value);
}

AtLeast::Range range_of(const TensorInfo& tensor, float threshold) {
    const size_t width = size_of(tensor.type);
    if (is_integer(tensor.type)) {
        const bool is_signed = tensor.type != DataType::UInt8;
        const int64_t most = is_signed ? INT64_MAX >> (64 - 8 * width) : UINT8_MAX;
        const Quantization& q = tensor.quantization;
        const double level =
            std::ceil(threshold / static_cast<double>(q.scale) + q.zero_point - 0.01);
        // Within what both a double and the type can hold.
        const auto limit = static_cast<double>(std::min<int64_t>(most, int64_t{1} << 52));
        const uint64_t low =
            static_cast<int64_t>(std::clamp(level, is_signed ? -limit - 1 : 0, limit));
        return {width, is_signed, low, most - low};
    }
    if (threshold > 0) {
        // Positive floats are ordered as their bits are.
        const uint64_t low = bits_of(threshold, tensor.type);
        return {width, true, low, bits_of(INFINITY, tensor.type) - low};
    }
    // Negative ones follow all positive ones, by rising magnitude.
    return {width, false, 0, bits_of(-std::abs(threshold), tensor.type)};
}

} // namespace

AtLeast::AtLeast(const TensorInfo& tensor, float threshold) : range_(range_of(tensor, threshold)) {}

size_t AtLeast::find(const std::byte* elements, size_t from, size_t count) const {
    size_t at = HWY_DYNAMIC_DISPATCH(skip)(elements, from, count, range_);
    while (at < count && !passes(elements + at * range_.width))
        ++at;
    return at;
}

size_t AtLeast::skip_runs(const Runs& runs, size_t from) const {
    // A long run is worth a call of find(), and would be read twice if anything in it passes.
    constexpr size_t kLongRunBytes = 1024;
    if (runs.length * range_.width >= kLongRunBytes)
        return from;
    return HWY_DYNAMIC_DISPATCH(skip_short_runs)(runs, from, range_);
}

} // namespace npu
#endif
