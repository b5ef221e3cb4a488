#include "preprocess/row_copy.h"

#include <utility>

#include "base/words.h"

#ifdef __ARM_NEON
#include "preprocess/neon/blocks.h"
#endif

namespace npu {

namespace {

/// Copies the first of `count` bytes that it can take several at a time, and returns how many.
size_t copy_blocks(const uint8_t* __restrict from, size_t count, uint8_t flip,
                   uint8_t* __restrict to) {
#ifdef __ARM_NEON
    // As pairs of bytes, which 32-bit Arm loads twice as many of at once.
    constexpr int kVectors = 4;
    if (count / 2 < kVectors * neon::kLanes)
        return 0;
    const auto body = [flips = vdupq_n_u8(flip)](bool /*begins*/, const uint8_t* in, uint8_t* out) {
        const uint8x16x2_t pairs = vld2q_u8(in);
        vst2q_u8(out,
                 (uint8x16x2_t{{veorq_u8(pairs.val[0], flips), veorq_u8(pairs.val[1], flips)}}));
    };
    neon::for_each_vector<kVectors>(count / 2, body, neon::row<2>(from), neon::row<2>(to));
    return count / 2 * 2;
#else
    constexpr size_t kBlock = 8 * sizeof(Word);
    if (misalignment(from) != 0 || misalignment(to) != 0)
        return 0;
    size_t at = 0;
    for (; at + kBlock <= count; at += kBlock) {
#pragma GCC unroll 8
        for (size_t i = 0; i < kBlock; i += sizeof(Word))
            store_word(to + at + i, load_word(from + at + i) ^ in_each_byte(flip));
    }
    return at;
#endif
}

void copy(const uint8_t* __restrict from, size_t count, uint8_t flip, uint8_t* __restrict to) {
    // musl's memcpy takes four bytes at a time, but is good at any alignment.
    if (flip == 0 && (kHasVectors || misalignment(from) != 0 || misalignment(to) != 0)) {
        std::memcpy(to, from, count);
        return;
    }
    for (size_t at = copy_blocks(from, count, flip, to); at < count; ++at)
        to[at] = from[at] ^ flip;
}

enum class Order { Planes, Same, Reversed };

/// For pixels of `Step` bytes.
template <int Step, Order To>
void shuffle(const uint8_t* from, size_t pixels, uint8_t flip, const RowCopy::Places& to) {
    constexpr int kOutStep = To == Order::Planes ? 1 : 3;
    uint8_t* const first = to[0];
    uint8_t* const second = to[1];
    uint8_t* const third = to[2];
    size_t x = 0;
#ifdef __ARM_NEON
    constexpr int kVectors = 4;
    if (pixels > kVectors * neon::kLanes) {
        const auto body = [flips = vdupq_n_u8(flip)](
                              bool /*begins*/, const uint8_t* in, [[maybe_unused]] uint8_t* a,
                              [[maybe_unused]] uint8_t* b, [[maybe_unused]] uint8_t* c) {
            const auto bytes = neon::load<Step>(in);
            const auto at = [&](int index) { return veorq_u8(bytes.val[index], flips); };
            if constexpr (To == Order::Planes) {
                vst1q_u8(a, at(0));
                vst1q_u8(b, at(1));
                vst1q_u8(c, at(2));
            } else if constexpr (To == Order::Same) {
                vst3q_u8(a, (uint8x16x3_t{{at(0), at(1), at(2)}}));
            } else {
                vst3q_u8(c, (uint8x16x3_t{{at(2), at(1), at(0)}}));
            }
        };
        // The last pixel's fourth byte may lie beyond the frame.
        x = Step == 4 ? pixels - 1 : pixels;
        neon::for_each_vector<kVectors>(x, body, neon::row<Step>(from), neon::row<kOutStep>(first),
                                        neon::row<kOutStep>(second), neon::row<kOutStep>(third));
    }
#endif
#pragma GCC unroll 4
    for (; x < pixels; ++x) {
        const uint8_t bytes[] = {from[x * Step], from[x * Step + 1], from[x * Step + 2]};
        first[x * kOutStep] = bytes[0] ^ flip;
        second[x * kOutStep] = bytes[1] ^ flip;
        third[x * kOutStep] = bytes[2] ^ flip;
    }
}

RowCopy::Shuffler shuffler_for(int step, bool is_packed, bool is_reversed) {
#ifdef __SSE2__
    // Highway's kernels are faster than the loop above.
    constexpr bool kShuffles = false;
#else
    constexpr bool kShuffles = true;
#endif
    if (!kShuffles)
        return nullptr;
    if (!is_packed)
        return step == 3 ? shuffle<3, Order::Planes> : shuffle<4, Order::Planes>;
    if (is_reversed)
        return step == 3 ? shuffle<3, Order::Reversed> : shuffle<4, Order::Reversed>;
    return shuffle<4, Order::Same>;
}

} // namespace

bool RowCopy::prepare(const Route& route) {
    const Encoding& encoding = route.encoding;
    const Surface& surface = encoding.surface;
    if (!encoding.flip())
        return false;
    flip_ = *encoding.flip();

    const Taps* taps = nullptr;
    bool keeps_order = true;
    for (int c = 0; c < surface.channels; ++c) {
        const std::optional<int> input = encoding.sole_input(c);
        if (!input || (taps && taps != route.inputs[*input].taps))
            return false;
        input_ = *input;
        taps = route.inputs[input_].taps;
        indices_[c] = route.inputs[input_].index;
        keeps_order &= indices_[c] == c;
    }
    if (!taps || taps->ratio != Ratio::Same || taps->row_weights != Weights::None)
        return false;

    const int step = taps->bundle.first.step;
    shuffle_ = nullptr;
    if (keeps_order && step == surface.channels &&
        surface.pixel_stride == static_cast<size_t>(step))
        return true;
    if (taps->bundle.count == 3 && surface.channels == 3)
        shuffle_ = shuffler_for(step, surface.is_packed(), !keeps_order);
    return shuffle_ != nullptr;
}

void RowCopy::run(const Route& route, const Image& image, std::byte* tensor) {
    const Surface& surface = route.encoding.surface;
    const Taps& taps = *route.inputs[input_].taps;
    const ptrdiff_t stride = image.planes[taps.bundle.first.plane].stride;
    size_t pixels = route.target.width;
    int rows = route.target.height;
    // Rows that follow one another on both sides are one long row.
    if (stride == static_cast<ptrdiff_t>(pixels) * taps.bundle.first.step &&
        surface.row_stride == pixels * surface.pixel_stride &&
        taps.rows.back().nearer - taps.rows.front().nearer == rows - 1)
        pixels *= std::exchange(rows, 1);

    for (int y = 0; y < rows; ++y) {
        const uint8_t* from = RowPair::of(image, taps, y).nearer + taps.first_byte;
        uint8_t* to = route.row_in(tensor, y);
        if (!shuffle_) {
            copy(from, pixels * surface.pixel_stride, flip_, to);
            continue;
        }
        Places places{};
        for (int c = 0; c < 3; ++c)
            places[indices_[c]] = to + c * surface.channel_stride;
        shuffle_(from, pixels, flip_, places);
    }
}

} // namespace npu
