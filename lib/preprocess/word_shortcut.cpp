// From YUV to three channels of bytes, for 64-bit cores without vectors. The three levels of a
// pixel lie side by side in one word, so that three multiplications make all of them.

#include <algorithm>
#include <cmath>

#include "base/words.h"
#include "preprocess/kernels.h"

namespace npu {

namespace {

/// Each field is an index of a LevelTable, with a fraction.
using Fields = uint64_t;
constexpr int kFieldBits = 21;
constexpr int kFractionBits = kFieldBits - LevelTable::kBits;

/// Samples are counted in quarters of a level, which the whole ratios' weights give exactly.
constexpr int kQuarters = 4;

struct Mixer {
    Fields luma = 0; ///< The gains, for a quarter of a level.
    Fields first = 0;
    Fields second = 0;
    Fields offset = 0;
};

Mixer mixer_of(const Encoding& encoding) {
    Mixer mixer;
    for (int c = 0; c < 3; ++c) {
        const Mix& mix = encoding.channels[c].level;
        const auto field = [&](double value) {
            return static_cast<Fields>(std::llround(value)) << c * kFieldBits;
        };
        double offset = std::ldexp(
            std::ldexp(mix.offset, -kLevelBits) + 0.5 - LevelTable::kFirstLevel, kFractionBits);
        Fields* gains[] = {&mixer.luma, &mixer.first, &mixer.second};
        for (int i = 0; i < 3; ++i) {
            const double gain = std::ldexp(mix.gains[i], kFractionBits - kGainBits) / kQuarters;
            *gains[i] += field(gain);
            // The rounding of a gain then costs nothing at grey.
            offset += (gain - std::round(gain)) * 128 * kQuarters;
        }
        mixer.offset += field(offset);
    }
    return mixer;
}

/// Stores the pixels of a row.
struct Output {
    std::array<const std::byte*, 3> tables;
    std::array<uint8_t*, 3> channels;

    template <bool Packed>
    [[gnu::always_inline]] void store(ptrdiff_t x, Fields levels) const {
        constexpr Fields kIndex = (1 << LevelTable::kBits) - 1;
        const std::byte elements[] = {tables[0][levels >> kFractionBits & kIndex],
                                      tables[1][levels >> (kFieldBits + kFractionBits) & kIndex],
                                      tables[2][levels >> (2 * kFieldBits + kFractionBits)]};
#pragma GCC unroll 3
        for (int c = 0; c < 3; ++c)
            (Packed ? channels[0][3 * x + c] : channels[c][x]) =
                std::to_integer<uint8_t>(elements[c]);
    }
};

/// The rows of luma and of both components of chroma.
using Rows = std::array<RowPair, 3>;

/// Interpolates two samples at once, in the halves of a word.
class Interpolator {
public:
    explicit Interpolator(int row_weight)
        : of_farther_((row_weight + (1 << kDropped) / 2) >> kDropped),
          of_nearer_((1 << kBits) - of_farther_) {}

    /// `at(is_farther_row, offset)` reads the samples. The result is in quarters.
    template <typename At>
    [[gnu::always_inline]] uint64_t operator()(const Tap& tap, At at) const {
        const auto column = [&](int offset) {
            return at(false, offset) * of_nearer_ + at(true, offset) * of_farther_;
        };
        const uint64_t from = column(tap.nearer);
        const uint64_t sum =
            (from << kBits) + (column(tap.farther) - from) * (tap.weight >> kDropped);
        return (sum + (kBothHalves << (kShift - 1))) >> kShift;
    }

    static uint64_t low_of(uint64_t result) { return result & (256 * kQuarters - 1); }
    static uint64_t high_of(uint64_t result) { return result >> 32; }

private:
    static constexpr int kBits = 12;
    static constexpr int kDropped = kWeightBits - kBits;
    static constexpr int kShift = 2 * kBits - 2;
    static constexpr uint64_t kBothHalves = 0x1'0000'0001;

    uint64_t of_farther_;
    uint64_t of_nearer_;
};

/// Writes the pixels from `x` to `end`. The chroma rows start at their components' first samples.
template <bool Packed>
void write_any_ratio(const Mixer mixer, const Rows rows, const Tap* luma_taps,
                     const Tap* chroma_taps, ptrdiff_t x, ptrdiff_t end, const Output output) {
    const Interpolator of_luma(rows[0].weight);
    const Interpolator of_chroma(rows[1].weight);
    const auto sample = [&](int input, bool is_farther, int offset) -> uint64_t {
        return (is_farther ? rows[input].farther : rows[input].nearer)[offset];
    };
    for (; x < end; ++x) {
        const uint64_t luma = of_luma(
            luma_taps[x], [&](bool is_farther, int at) { return sample(0, is_farther, at); });
        const uint64_t chroma = of_chroma(chroma_taps[x], [&](bool is_farther, int at) {
            return sample(1, is_farther, at) | sample(2, is_farther, at) << 32;
        });
        output.store<Packed>(x, Interpolator::low_of(luma) * mixer.luma +
                                    Interpolator::low_of(chroma) * mixer.first +
                                    Interpolator::high_of(chroma) * mixer.second + mixer.offset);
    }
}

constexpr int kGroup = 4;

/// Writes the pixels from `x` to `end`, in whole groups, where `Times` pixels of the frame make
/// one. The rows are blended already, and start at their first samples.
template <int Times, int LumaStep, int ChromaStep, bool Packed>
void write_whole_ratio(const Mixer& gains, std::array<const uint8_t*, 3> rows, ptrdiff_t x,
                       ptrdiff_t end, Output output) {
    // Each gain takes in the weight of its samples.
    const Fields luma_gain = gains.luma * (Times % 2 ? 4 : 2);
    const int chroma_weight = Times == 2 ? 4 : Times == 4 ? 2 : 1;
    const Fields first_gain = gains.first * chroma_weight;
    const Fields second_gain = gains.second * chroma_weight;
    const Fields offset = gains.offset;
    const uint8_t* luma = rows[0] + x * Times * LumaStep;
    const uint8_t* first = rows[1] + x / 2 * Times * ChromaStep;
    const uint8_t* second = rows[2] + x / 2 * Times * ChromaStep;

    const auto chroma = [&](int at) {
        return first[at * ChromaStep] * first_gain + second[at * ChromaStep] * second_gain;
    };
    const auto chroma_of_pair = [&](int pair) -> std::array<Fields, 2> {
        const int at = pair * Times;
        if constexpr (Times == 1) {
            const Fields own = 3 * chroma(at) + offset;
            return {own + chroma(at - 1), own + chroma(at + 1)};
        } else if constexpr (Times == 2) {
            return {chroma(at) + offset, chroma(at + 1) + offset};
        } else if constexpr (Times == 3) {
            const Fields shared = chroma(at + 1) + offset;
            return {3 * chroma(at) + shared, 3 * chroma(at + 2) + shared};
        } else {
            return {chroma(at) + chroma(at + 1) + offset, chroma(at + 2) + chroma(at + 3) + offset};
        }
    };
    const auto luma_of = [&](int pixel) {
        const uint8_t* middle = luma + (pixel * Times + Times / 2) * LumaStep;
        return (Times % 2 ? middle[0] : middle[0] + middle[-LumaStep]) * luma_gain;
    };

    for (; x < end; x += kGroup) {
        const std::array<Fields, 2> pairs[] = {chroma_of_pair(0), chroma_of_pair(1)};
#pragma GCC unroll 4
        for (int i = 0; i < kGroup; ++i)
            output.store<Packed>(x + i, luma_of(i) + pairs[i / 2][i % 2]);
        luma += kGroup * Times * LumaStep;
        first += kGroup / 2 * Times * ChromaStep;
        second += kGroup / 2 * Times * ChromaStep;
    }
}

using WholeWriter = decltype(&write_whole_ratio<1, 1, 1, true>);

template <int Times, bool Packed>
WholeWriter whole_writer_for(int chroma_step) {
    if (chroma_step == 4)
        return write_whole_ratio<Times, 2, 4, Packed>;
    return chroma_step == 2 ? write_whole_ratio<Times, 1, 2, Packed>
                            : write_whole_ratio<Times, 1, 1, Packed>;
}

template <bool Packed>
WholeWriter whole_writer_for(const Taps& luma, const Taps& chroma) {
    if (!luma.has_whole_ratios() || !chroma.has_whole_ratios() ||
        luma.samples != 2 * chroma.samples)
        return nullptr;
    const int step = chroma.bundle.first.step;
    switch (luma.ratio) {
    case Ratio::Same:
        return whole_writer_for<1, Packed>(step);
    case Ratio::Two:
        return whole_writer_for<2, Packed>(step);
    case Ratio::Three:
        return whole_writer_for<3, Packed>(step);
    case Ratio::Four:
        return whole_writer_for<4, Packed>(step);
    default:
        return nullptr;
    }
}

/// Blends two rows by a quarter or a half, and rounds halves up.
template <int Quarters>
void blend(const uint8_t* nearer, const uint8_t* farther, size_t count, uint8_t* out) {
    const auto blend_bytes = [&](size_t at, size_t end) {
        for (; at < end; ++at)
            out[at] = (nearer[at] * (4 - Quarters) + farther[at] * Quarters + 2) / 4;
    };
    if (misalignment(nearer) != misalignment(farther))
        return blend_bytes(0, count);

    constexpr size_t kBlock = 4 * sizeof(Word);
    const auto half_apart = [](Word a, Word b) { return (a ^ b) >> 1 & in_each_byte(0x7F); };
    size_t at = std::min(count, -misalignment(nearer) % sizeof(Word));
    blend_bytes(0, at);
    for (; at + kBlock <= count; at += kBlock) {
#pragma GCC unroll 4
        for (size_t i = 0; i < kBlock; i += sizeof(Word)) {
            const Word a = load_word(nearer + at + i);
            Word b = load_word(farther + at + i);
            if (Quarters == 1)
                b = (a & b) + half_apart(a, b);
            store_word(out + at + i, (a | b) - half_apart(a, b));
        }
    }
    blend_bytes(at, count);
}

class WordShortcut final : public Shortcut {
public:
    bool prepare(const Route& route) override {
        const auto is_needed = [](const Route::Input& input) { return input.taps != nullptr; };
        if (route.encoding.mixing != Mixing::Yuv ||
            !std::all_of(route.inputs.begin(), route.inputs.end(), is_needed))
            return false;
        const Taps& luma = *route.inputs[0].taps;
        const Taps& chroma = *route.inputs[1].taps;
        const bool is_packed = route.encoding.surface.is_packed();
        mixer_ = mixer_of(route.encoding);
        write_any_ = is_packed ? write_any_ratio<true> : write_any_ratio<false>;
        write_whole_ = is_packed ? whole_writer_for<true>(luma, chroma)
                                 : whole_writer_for<false>(luma, chroma);
        // Enough for any whole ratio.
        for (std::vector<uint8_t>& row : blended_)
            row.resize(4 * luma.bundle.first.step * route.target.width + sizeof(Word));
        return true;
    }

    void run(const Route& route, const Image& image, std::byte* tensor) override {
        const Encoding& encoding = route.encoding;
        const Tap* luma_taps = route.inputs[0].taps->columns.data();
        const Tap* chroma_taps = route.inputs[1].taps->columns.data();
        // Doubled chroma repeats its edges, which only the taps know.
        const int width = route.target.width;
        const int edge = route.inputs[1].taps->ratio == Ratio::Half ? 2 : 0;
        const int grouped = write_whole_ ? std::max(0, width - 2 * edge) / kGroup * kGroup : 0;
        const int start = grouped > 0 ? edge : 0;

        for (int y = 0; y < route.target.height; ++y) {
            Rows rows;
            Output output;
            for (int i = 0; i < 3; ++i) {
                const auto& [taps, index] = route.inputs[i];
                rows[i] = RowPair::of(image, *taps, y);
                rows[i].nearer += index * taps->bundle.spacing;
                rows[i].farther += index * taps->bundle.spacing;
                output.tables[i] = encoding.channels[i].table.elements.data();
                output.channels[i] = route.row_in(tensor, y) + i * encoding.surface.channel_stride;
            }
            if (grouped > 0)
                write_whole_(mixer_, blend_rows(route, image, y), start, start + grouped, output);
            if (start > 0)
                write_any_(mixer_, rows, luma_taps, chroma_taps, 0, start, output);
            if (start + grouped < width)
                write_any_(mixer_, rows, luma_taps, chroma_taps, start + grouped, width, output);
        }
    }

private:
    /// Gives the first sample of each input.
    std::array<const uint8_t*, 3> blend_rows(const Route& route, const Image& image, int y) {
        std::array<const uint8_t*, 3> firsts{};
        const uint8_t* bundle = nullptr;
        for (int i = 0; i < 3; ++i) {
            const auto& [taps, index] = route.inputs[i];
            if (i == 0 || taps != route.inputs[i - 1].taps)
                bundle = blend_row(*taps, RowPair::of(image, *taps, y), blended_[i].data());
            firsts[i] = bundle + index * taps->bundle.spacing;
        }
        return firsts;
    }

    static const uint8_t* blend_row(const Taps& taps, const RowPair& rows, uint8_t* room) {
        const uint8_t* nearer = rows.nearer + taps.first_byte;
        if (rows.weight == 0)
            return nearer;
        uint8_t* out = room + misalignment(nearer);
        (rows.weight == kQuarterWeight ? blend<1> : blend<2>)(nearer,
                                                              rows.farther + taps.first_byte,
                                                              taps.bytes(), out);
        return out;
    }

    Mixer mixer_;
    decltype(&write_any_ratio<true>) write_any_ = nullptr;
    WholeWriter write_whole_ = nullptr;
    std::array<std::vector<uint8_t>, 3> blended_;
};

} // namespace

std::unique_ptr<Shortcut> new_word_shortcut() {
    return std::make_unique<WordShortcut>();
}

} // namespace npu
