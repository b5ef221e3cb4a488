#include "decoders/segmentation/argmax.h"

#include <algorithm>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "decoders/segmentation/argmax.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// The leaders of so many cells stay in the first-level cache while the planes stream past.
constexpr size_t kStretch = 2048;

/// Planes that are read side by side. With all at once, prefetchers lose track, and planes whose
/// size is a power of two evict each other.
constexpr int kPlanesAtOnce = 5;

template <typename T>
using Lane = std::conditional_t<std::is_same_v<T, HalfBits>, int16_t, T>;

template <typename T, typename D>
hn::Vec<D> load_ranks(D d, const std::byte* plane, size_t x) {
    const auto stored = hn::LoadU(d, reinterpret_cast<const Lane<T>*>(plane) + x);
    if constexpr (std::is_same_v<T, HalfBits>) {
        const auto sign = hn::ShiftRight<15>(stored);
        return hn::Sub(hn::Xor(hn::And(stored, hn::Set(d, INT16_MAX)), sign), sign);
    } else {
        return stored;
    }
}

/// For `count` adjacent cells, from one vector's worth to kStretch.
template <typename T>
void argmax_of_stretch(const PixelMap& scores, const std::byte* first, size_t count, uint8_t* ids) {
    const hn::ScalableTag<Lane<T>> d;
    const hn::RebindToUnsigned<decltype(d)> du;
    const size_t lanes = hn::Lanes(d);
    HWY_ALIGN Lane<T> bests[kStretch];
    HWY_ALIGN hn::TFromD<decltype(du)> leaders[kStretch];

    for (int group = 1; group < scores.channels; group += kPlanesAtOnce) {
        // The last plane and the last vector may be taken twice, which changes nothing.
        const std::byte* planes[kPlanesAtOnce];
        for (int i = 0; i < kPlanesAtOnce; ++i)
            planes[i] = first + std::min(group + i, scores.channels - 1) * scores.channel_stride;
        for (size_t next = 0; next < count; next += lanes) {
            const size_t x = std::min(next, count - lanes);
            auto best = group == 1 ? load_ranks<T>(d, first, x) : hn::LoadU(d, bests + x);
            auto leader = group == 1 ? hn::Zero(du) : hn::LoadU(du, leaders + x);
            for (int i = 0; i < kPlanesAtOnce; ++i) {
                const auto rival = load_ranks<T>(d, planes[i], x);
                const auto wins = hn::Gt(rival, best);
                leader = hn::IfThenElse(hn::RebindMask(du, wins), hn::Set(du, group + i), leader);
                // Instruction sets differ in the maximum of a NaN.
                best = std::is_same_v<T, float> ? hn::IfThenElse(wins, rival, best)
                                                : hn::Max(rival, best);
            }
            hn::StoreU(best, d, bests + x);
            hn::StoreU(leader, du, leaders + x);
        }
    }
    std::copy_n(leaders, count, ids);
}

/// For any layout.
template <typename T>
void argmax_of_cells(const PixelMap& scores, const std::byte* first, size_t count, uint8_t* ids) {
    const PixelMap map = scores; // A copy, which the stores to `ids` cannot alias.
    for (size_t x = 0; x < count; ++x, first += map.column_stride) {
        T best = stored_at<T>(first);
        int leader = 0;
        for (int channel = 1; channel < map.channels; ++channel) {
            const T rival = stored_at<T>(first + channel * map.channel_stride);
            leader = rival > best ? channel : leader;
            best = rival > best ? rival : best;
        }
        ids[x] = leader;
    }
}

template <typename T>
void argmax_as(const PixelMap& scores, uint8_t* ids) {
    const bool is_planar = scores.column_stride == sizeof(T) && scores.channels > 1;
    const bool is_gapless = scores.row_stride == scores.size.width * scores.column_stride;
    const int rows = is_gapless ? 1 : scores.size.height;
    const size_t width = static_cast<size_t>(scores.size.width) * scores.size.height / rows;
    for (int y = 0; y < rows; ++y) {
        for (size_t x = 0; x < width; x += kStretch) {
            const size_t count = std::min(kStretch, width - x);
            const bool fills_vector = count >= hn::Lanes(hn::ScalableTag<Lane<T>>());
            const auto kernel =
                is_planar && fills_vector ? argmax_of_stretch<T> : argmax_of_cells<T>;
            kernel(scores, scores.tensor.data + scores.offset(x, y), count, ids + y * width + x);
        }
    }
}

void argmax_of_map(const PixelMap& scores, uint8_t* ids) {
    with_stored_type(scores.tensor.info->type,
                     [&](auto stored) { argmax_as<decltype(stored)>(scores, ids); });
}

} // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {

HWY_EXPORT(argmax_of_map);

void argmax(const PixelMap& scores, uint8_t* ids) {
    HWY_DYNAMIC_DISPATCH(argmax_of_map)(scores, ids);
}

} // namespace npu
#endif
