#include "preprocess/neon/any_ratio.h"

#include <algorithm>

#include "preprocess/neon/blocks.h"

namespace npu::neon {

namespace {

using Group = AnyRatio::Group;

/// The most that one instruction of 32-bit Arm looks up in.
constexpr int kTableBytes = 32;

// pick() gives the nearer samples in the lower half, and the farther ones in the upper.

#ifdef __aarch64__

template <int Tables>
[[gnu::always_inline]] inline uint8x16_t pick(const uint8_t* stretch, uint8x16_t picks) {
    if constexpr (Tables == 1)
        return vqtbl2q_u8(vld1q_u8_x2(stretch), picks);
    // GCC 9.2 has no intrinsic that loads all four.
    const uint8x16x4_t tables{{vld1q_u8(stretch), vld1q_u8(stretch + 16), vld1q_u8(stretch + 32),
                               vld1q_u8(stretch + 48)}};
    return vqtbl4q_u8(tables, picks);
}

#else

/// GCC has no intrinsic for this load before release 14, and would copy between registers.
uint8x8x4_t load_table(const uint8_t* at) {
#ifdef __clang__
    return vld1_u8_x4(at);
#else
    uint8x8x4_t table;
    asm("vld1.8 %h0, %A1"
        : "=w"(table)
        : "Um"(*reinterpret_cast<const uint8_t(*)[kTableBytes]>(at)));
    return table;
#endif
}

template <int Tables>
[[gnu::always_inline]] inline uint8x16_t pick(const uint8_t* stretch, uint8x16_t picks) {
    const uint8x8x4_t first = load_table(stretch);
    uint8x8_t nearer = vtbl4_u8(first, vget_low_u8(picks));
    uint8x8_t farther = vtbl4_u8(first, vget_high_u8(picks));
    if constexpr (Tables == 2) {
        const uint8x8x4_t second = load_table(stretch + kTableBytes);
        picks = vsubq_u8(picks, vdupq_n_u8(kTableBytes));
        nearer = vtbx4_u8(nearer, second, vget_low_u8(picks));
        farther = vtbx4_u8(farther, second, vget_high_u8(picks));
    }
    return vcombine_u8(nearer, farther);
}

#endif

template <int Tables, int Components>
void resample(const std::vector<Group>& groups, const RowPair& rows, int spacing, uint8_t* out) {
    // A whole weight is too much for a byte, but then both rows can be the same one.
    const int share = (rows.weight + 64) >> (kWeightBits - 8);
    const uint8_t* const nearer_row = rows.nearer;
    const uint8_t* const farther_row = share > 0 ? rows.farther : rows.nearer;
    const Gain of_farther(share > 0 ? share : 128);
    const Gain of_nearer(share > 0 ? 256 - share : 128);
    const uint8x16_t to_next_component = vdupq_n_u8(spacing);
    const ptrdiff_t out_stride = groups.size() * AnyRatio::kResults;

    for (const Group& group : groups) {
        const uint8_t* nearer = nearer_row + group.start;
        const uint8_t* farther = farther_row + group.start;
        prefetch_beyond(nearer);
        prefetch_beyond(farther);
        uint8x16_t picks = vld1q_u8(group.picks.data());
        const int16x8_t weights = vld1q_s16(group.weights.data());

        uint8x8_t results[Components];
#pragma GCC unroll 3
        for (uint8x8_t& result : results) {
            const uint8x16_t a = pick<Tables>(nearer, picks);
            const uint8x16_t b = pick<Tables>(farther, picks);
            const uint16x8_t from = of_farther.added<false>(of_nearer.times<false>(a), b);
            const uint16x8_t to = of_farther.added<true>(of_nearer.times<true>(a), b);
            const int16x8_t rise =
                vqrdmulhq_s16(vreinterpretq_s16_u16(vhsubq_u16(to, from)), weights);
            result = vraddhn_u16(from, vreinterpretq_u16_s16(rise));
            picks = vaddq_u8(picks, to_next_component);
        }
#pragma GCC unroll 3
        for (int i = 0; i < Components; ++i)
            vst1_u8(out + i * out_stride, results[i]);
        out += AnyRatio::kResults;
    }
}

} // namespace

bool AnyRatio::prepare(const Taps& taps) {
    constexpr Kernel kKernels[][3] = {{resample<1, 1>, resample<1, 2>, resample<1, 3>},
                                      {resample<2, 1>, resample<2, 2>, resample<2, 3>}};
    const std::vector<Tap>& columns = taps.columns;
    const int other_components = (taps.bundle.count - 1) * taps.bundle.spacing;
    const int tables = taps.fits_windows(kResults, kTableBytes - other_components) ? 1 : 2;
    const int bytes = tables * kTableBytes - other_components;
    // No stretch may pass the last sample, which can be the last byte of the frame.
    const int last_start = columns.back().highest() + 1 - bytes;
    if (last_start < 0 || !taps.fits_windows(kResults, bytes))
        return false;
    kernel_ = kKernels[tables - 1][taps.bundle.count - 1];

    groups_.resize((columns.size() + kResults - 1) / kResults);
    results_.resize(taps.bundle.count * groups_.size() * kResults);
    size_t x = 0;
    for (Group& group : groups_) {
        group.start = std::min(columns[x].lowest(), last_start);
        for (int i = 0; i < kResults; ++i, ++x) {
            const Tap& tap = columns[std::min(x, columns.size() - 1)];
            group.picks[i] = tap.nearer - group.start;
            group.picks[kResults + i] = tap.farther - group.start;
            group.weights[i] = std::min<int>(2 * tap.weight, INT16_MAX);
        }
    }
    return true;
}

void AnyRatio::run(const Taps& taps, const RowPair& rows, ByteRows& resampled) {
    kernel_(groups_, rows, taps.bundle.spacing, results_.data());
    for (int i = 0; i < taps.bundle.count; ++i)
        resampled[i] = &results_[i * groups_.size() * kResults];
}

} // namespace npu::neon
