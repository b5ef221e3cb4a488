#pragma once

#include <cstddef>
#include <cstdint>

#include "preprocess/byte_encoding.h"

// Row functions for the vector unit of T-Head's C906, which follows draft 0.7.1 of the standard.
// Only vectors.cpp is compiled for it, and calls no inline function that other files share: the
// linker might keep its copy for them all.

namespace npu::thead {

/// To be called only if the kernel reports a vector unit, of whichever standard.
bool follows_the_draft();

/// No function below takes a smaller count.
size_t least_count();

/// `out[x] = from[x * step]`
void pick(const uint8_t* from, ptrdiff_t step, size_t count, uint8_t* out);

/// Gives 256 times the blend of two rows. `share` is the farther one's, in 1..255 of 256.
void blend(const uint8_t* nearer, const uint8_t* farther, uint8_t share, size_t count,
           uint16_t* out);

/// For each result, signed offsets in bytes into a blended row, and the farther sample's share of
/// 65536.
struct Columns {
    const uint16_t* nearer;
    const uint16_t* farther;
    const uint16_t* weights;
    size_t count;
};

void interpolate(const uint16_t* blended, const Columns& columns, uint8_t* out);

/// The numbers of a ByteEncoding for one channel. With `mixes`, a level is `luma * y / 2 + offset`
/// plus each of the two other inputs times its gain, and has kFractionBits.
struct Channel {
    bool mixes;
    uint8_t luma;
    int16_t gains[2];
    int16_t offset;
    bool scales;
    ByteEncoding::Scale scale;
    uint8_t flip;
};

/// Stores elements `step` bytes apart. A channel that does not mix has its levels in `rows[0]`.
void write(const Channel& channel, const uint8_t* const* rows, size_t count, uint8_t* out,
           ptrdiff_t step);

} // namespace npu::thead
