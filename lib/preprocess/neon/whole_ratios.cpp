#include "preprocess/neon/whole_ratios.h"

#include "preprocess/neon/blocks.h"

namespace npu::neon {

namespace {

/// Of the cache. No kernel takes more samples or results in a pass.
constexpr int kLineBytes = 64;

// Halves are rounded up between rows and down along them, so that no bias is left.

template <int Quarters>
uint8x16_t between_rows(uint8x16_t nearer, uint8x16_t farther) {
    if constexpr (Quarters == 0)
        return nearer;
    return vrhaddq_u8(nearer, Quarters == 2 ? farther : vhaddq_u8(nearer, farther));
}

uint8x16_t a_quarter_along(uint8x16_t nearer, uint8x16_t farther) {
    return vhaddq_u8(nearer, vrhaddq_u8(nearer, farther));
}

template <int Step, int Components, int Quarters>
void split(const uint8_t* nearer, const uint8_t* farther, ptrdiff_t count, uint8_t* out,
           ptrdiff_t out_stride) {
    constexpr int kSpacing = Step / Components;
    // A load would reach beyond the last sample, which can be the last byte of the frame.
    if constexpr (Components < Step) {
        --count;
        for (int i = 0; i < Components; ++i) {
            const ptrdiff_t at = count * Step + i * kSpacing;
            out[i * out_stride + count] =
                (nearer[at] * (4 - Quarters) + farther[at] * Quarters + 2) / 4;
        }
    }
    const auto body = [](bool begins, const uint8_t* above, const uint8_t* below, auto*... outs) {
        if (begins)
            prefetch_beyond(above);
        if (begins && Quarters > 0)
            prefetch_beyond(below);
        const auto first = load<Step>(above);
        const auto second = Quarters > 0 ? load<Step>(below) : first;
        uint8_t* const places[] = {outs...};
#pragma GCC unroll 3
        for (int i = 0; i < Components; ++i)
            vst1q_u8(places[i],
                     between_rows<Quarters>(first.val[i * kSpacing], second.val[i * kSpacing]));
    };
    const auto run = [&](auto... outs) {
        for_each_vector<std::max(1, kLineBytes / kLanes / Step)>(count, body, row<Step>(nearer),
                                                                 row<Step>(farther), row(outs)...);
    };
    if constexpr (Components == 1)
        run(out);
    else if constexpr (Components == 2)
        run(out, out + out_stride);
    else
        run(out, out + out_stride, out + 2 * out_stride);
}

template <int Step, int Components>
constexpr WholeRatios::Splitters kSplitters{split<Step, Components, 0>, split<Step, Components, 1>,
                                            split<Step, Components, 2>};

WholeRatios::Splitters splitters_for(const Bundle& bundle) {
    const int step = bundle.first.step;
    if (bundle.count == 1)
        return step == 1 ? kSplitters<1, 1> : kSplitters<2, 1>;
    if (bundle.count == 2)
        return step == 2 ? kSplitters<2, 2> : kSplitters<4, 2>;
    return step == 3 ? kSplitters<3, 3> : kSplitters<4, 3>;
}

/// Each result is the middle of `Times` samples.
template <int Times>
void narrow(const uint8_t* from, ptrdiff_t width, uint8_t* out) {
    const auto body = [](bool /*begins*/, const uint8_t* in, uint8_t* to) {
        // The others get their rows from the splitter.
        if (Times == 3)
            prefetch_beyond(in);
        const auto samples = load<Times>(in);
        const uint8x16_t middle = samples.val[Times / 2];
        vst1q_u8(to, Times % 2 ? middle : vhaddq_u8(samples.val[Times / 2 - 1], middle));
    };
    for_each_vector<4>(width, body, row<Times>(from), row(out));
}

void three_to_two(const uint8_t* from, ptrdiff_t width, uint8_t* out) {
    const auto body = [](bool /*begins*/, const uint8_t* in, uint8_t* to) {
        const uint8x16x3_t samples = vld3q_u8(in);
        vst2q_u8(to, (uint8x16x2_t{{a_quarter_along(samples.val[0], samples.val[1]),
                                    a_quarter_along(samples.val[2], samples.val[1])}}));
    };
    for_each_vector<2>(width / 2, body, row<3>(from), row<2>(out));
}

void one_to_two(const uint8_t* from, ptrdiff_t width, uint8_t* out) {
    out[0] = from[0];
    out[width - 1] = from[width / 2 - 1];
    const auto body = [](bool /*begins*/, const uint8_t* in, uint8_t* to) {
        const uint8x16_t left = vld1q_u8(in);
        const uint8x16_t right = vld1q_u8(in + 1);
        vst2q_u8(to, (uint8x16x2_t{{a_quarter_along(left, right), a_quarter_along(right, left)}}));
    };
    for_each_vector<2>(width / 2 - 1, body, row(from), row<2>(out + 1));
}

WholeRatios::Narrower narrower_for(Ratio ratio) {
    switch (ratio) {
    case Ratio::Half:
        return one_to_two;
    case Ratio::ThreeHalves:
        return three_to_two;
    case Ratio::Two:
        return narrow<2>;
    case Ratio::Three:
        return narrow<3>;
    case Ratio::Four:
        return narrow<4>;
    default:
        return nullptr;
    }
}

} // namespace

bool WholeRatios::prepare(const Taps& taps) {
    if (!taps.has_whole_ratios() || taps.columns.size() < kLineBytes || taps.samples < kLineBytes)
        return false;
    split_ = splitters_for(taps.bundle);
    if (taps.bundle.first.step == 1)
        split_[0] = nullptr;
    narrow_ = narrower_for(taps.ratio);
    // Enough for any other ratio too.
    parted_.resize(4 * taps.bundle.count * taps.columns.size());
    narrowed_.resize(taps.bundle.count * taps.columns.size());
    return true;
}

void WholeRatios::run(const Taps& taps, const RowPair& rows, ByteRows& resampled) {
    const ptrdiff_t samples = taps.samples;
    const uint8_t* from = rows.nearer + taps.first_byte;
    if (const Splitter split = split_[rows.weight / kQuarterWeight]) {
        split(from, rows.farther + taps.first_byte, samples, parted_.data(), samples);
        from = parted_.data();
    }
    const ptrdiff_t width = taps.columns.size();
    uint8_t* out = narrowed_.data();
    for (int i = 0; i < taps.bundle.count; ++i, from += samples, out += width) {
        if (narrow_)
            narrow_(from, width, out);
        resampled[i] = narrow_ ? out : from;
    }
}

} // namespace npu::neon
