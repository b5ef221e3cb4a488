#include <algorithm>

#include "base/words.h"
#include "draw/block.h"
#include "draw/paint.h"
#include "media/deep_samples.h"

namespace npu::draw {

namespace {

uint8_t blend(uint8_t ink, uint8_t paper, uint8_t coverage) {
    // Division by 255 that is exact at both ends, and fits 16-bit lanes.
    const uint16_t sum = ink * coverage + paper * static_cast<uint8_t>(255 - coverage) + 255;
    return sum >> 8;
}

/// For rows of at least `Size` samples, which compilers make one vector of. The last overlaps. The
/// sum is that of blend(), with one product of bytes.
template <int Size, bool Lightens>
void blend_chunks(Block block, const uint8_t* coverage, ptrdiff_t coverage_stride, uint8_t ink,
                  uint8_t paper) {
    const uint8_t contrast = Lightens ? ink - paper : paper - ink;
    const uint16_t ground = paper * 255 + 255;
    const auto blend_chunk = [=](uint8_t* __restrict to, const uint8_t* __restrict from) {
        for (int i = 0; i < Size; ++i) {
            const uint16_t change = contrast * from[i];
            to[i] = static_cast<uint16_t>(Lightens ? ground + change : ground - change) >> 8;
        }
    };
    const ptrdiff_t last = block.columns - Size;
    for (; block.rows > 0; --block.rows, block.data += block.stride, coverage += coverage_stride) {
        for (ptrdiff_t x = 0; x < last; x += Size)
            blend_chunk(block.data + x, coverage + x);
        blend_chunk(block.data + last, coverage + last);
    }
}

/// The same sum as blend(), with one multiplication.
void blend_singly(Block block, const uint8_t* coverage, ptrdiff_t coverage_stride, uint8_t ink,
                  uint8_t paper) {
    const ptrdiff_t rise = ink - paper;
    const ptrdiff_t ground = paper * 255 + 255;
    for (; block.rows > 0; --block.rows, block.data += block.stride, coverage += coverage_stride) {
#pragma GCC unroll 4
        for (ptrdiff_t x = 0; x < block.columns; ++x)
            block.data[x] = (ground + rise * coverage[x]) >> 8;
    }
}

void blend_adjacent(Block block, const uint8_t* coverage, ptrdiff_t coverage_stride, uint8_t ink,
                    uint8_t paper) {
    auto* blend_rows = blend_singly;
    if (kHasVectors && block.columns >= 16)
        blend_rows = ink > paper ? blend_chunks<16, true> : blend_chunks<16, false>;
    else if (kHasVectors && block.columns >= 8)
        blend_rows = ink > paper ? blend_chunks<8, true> : blend_chunks<8, false>;
    blend_rows(block, coverage, coverage_stride, ink, paper);
}

/// For the luma of packed YUV and for RGB pixels, which compilers do not blend well in vectors.
template <int Step>
void blend_by_table(Block block, const uint8_t* coverage, ptrdiff_t coverage_stride,
                    const uint8_t* ink, const uint8_t* paper) {
    constexpr int kSize = Step > 2 ? 4 : 1;
    uint8_t shades[256][kSize];
    for (int level = 0; level < 256; ++level) {
#pragma GCC unroll 4
        for (int byte = 0; byte < kSize; ++byte)
            shades[level][byte] = blend(ink[byte], paper[byte], level);
    }

    // A pixel of three bytes is stored as four, but for the last.
    const int last = block.columns - 1;
    for (int y = 0; y < block.rows; ++y, block.data += block.stride, coverage += coverage_stride) {
#pragma GCC unroll 4
        for (int x = 0; x < last; ++x)
            std::memcpy(block.data + x * Step, shades[coverage[x]], kSize);
        std::memcpy(block.data + last * Step, shades[coverage[last]], std::min(kSize, Step));
    }
}

/// Calls `store` with each sample of a block, and the coverage that `walk` finds for it.
template <typename Store>
void for_each_covered(Block block, int step, const uint8_t* coverage, const Turn::Walk& walk,
                      Store store) {
    for (int y = 0; y < block.rows; ++y, block.data += block.stride) {
        for (int x = 0; x < block.columns; ++x)
            store(block.data + x * step, coverage[walk.index_of(x, y)]);
    }
}

} // namespace

void Paint::write(const Rect& rect, const Paint& paper, const uint8_t* coverage,
                  const Turn::Walk& walk) const {
    const Layer& layer = layers_[0];
    const uint8_t* inks = layer.bytes.data();
    const uint8_t* papers = paper.layers_[0].bytes.data();
    const Block block = Block::of(frame_, layer.first, rect);
    const int step = layer.first.step;

    if (format_.is_deep()) {
        const DeepSamples deep(format_);
        const uint8_t ink_level = deep.to_level(deep.load(inks));
        const uint8_t paper_level = deep.to_level(deep.load(papers));
        return for_each_covered(block, step, coverage, walk, [&](uint8_t* at, uint8_t share) {
            deep.store(at, deep.from_level(blend(ink_level, paper_level, share)));
        });
    }
    if (walk.step_x != 1) {
        return for_each_covered(block, step, coverage, walk, [&](uint8_t* at, uint8_t share) {
            for (int byte = 0; byte < (layer.is_solid ? step : 1); ++byte)
                at[byte] = blend(inks[byte], papers[byte], share);
        });
    }
    coverage += walk.index_of(0, 0);
    if (step == 1)
        return blend_adjacent(block, coverage, walk.step_y, inks[0], papers[0]);
    constexpr decltype(&blend_by_table<2>) kByStep[] = {blend_by_table<2>, blend_by_table<3>,
                                                        blend_by_table<4>};
    kByStep[step - 2](block, coverage, walk.step_y, inks, papers);
}

} // namespace npu::draw
