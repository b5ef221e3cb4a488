#include "preprocess/thead/vectors.h"

#include <riscv_vector.h>

namespace npu::thead {

namespace {

/// Vectors are always full, and the last overlaps the one before. GCC 14 changes the width of lanes
/// by an instruction that keeps a shorter length in the final standard, but not in the draft.
size_t next_block(size_t x, size_t lanes, size_t count) {
    x += lanes;
    return x < count && x + lanes > count ? count - lanes : x;
}

} // namespace

size_t least_count() {
    return __riscv_vsetvlmax_e8m4();
}

bool follows_the_draft() {
    // The draft reads this as vsetvli for 16-bit lanes. The final standard reads it as a reserved
    // grouping, which gives a length of 0 and does not trap.
    size_t length = 0;
    asm volatile(".insn i 0x57, 7, %0, %1, 4" : "=r"(length) : "r"(1));
    return length == 1;
}

void pick(const uint8_t* from, ptrdiff_t step, size_t count, uint8_t* out) {
    const size_t n = __riscv_vsetvlmax_e8m4();
    for (size_t x = 0; x < count; x = next_block(x, n, count)) {
        __riscv_vse8(out + x, __riscv_vlse8_v_u8m4(from + x * step, step, n), n);
    }
}

void blend(const uint8_t* nearer, const uint8_t* farther, uint8_t share, size_t count,
           uint16_t* out) {
    const size_t n = __riscv_vsetvlmax_e8m4();
    for (size_t x = 0; x < count; x = next_block(x, n, count)) {
        const vuint8m4_t first = __riscv_vle8_v_u8m4(nearer + x, n);
        const vuint8m4_t second = __riscv_vle8_v_u8m4(farther + x, n);
        __riscv_vse16(out + x,
                      __riscv_vwmaccu(__riscv_vwmulu(first, 256 - share, n), share, second, n), n);
    }
}

void interpolate(const uint16_t* blended, const Columns& columns, uint8_t* out) {
    const Columns taps = columns;
    const size_t n = __riscv_vsetvlmax_e16m4();
    for (size_t x = 0; x < taps.count; x = next_block(x, n, taps.count)) {
        const vuint16m4_t weights = __riscv_vle16_v_u16m4(taps.weights + x, n);
        const vuint16m4_t from =
            __riscv_vloxei16(blended, __riscv_vle16_v_u16m4(taps.nearer + x, n), n);
        const vuint16m4_t to =
            __riscv_vloxei16(blended, __riscv_vle16_v_u16m4(taps.farther + x, n), n);
        const vuint16m4_t rise =
            __riscv_vsub(__riscv_vmulhu(to, weights, n), __riscv_vmulhu(from, weights, n), n);
        const vuint16m4_t rounded = __riscv_vadd(__riscv_vadd(from, rise, n), 128, n);
        __riscv_vse8(out + x, __riscv_vnsrl(rounded, 8, n), n);
    }
}

void write(const Channel& channel, const uint8_t* const* rows, size_t count, uint8_t* out,
           ptrdiff_t step) {
    constexpr int kBits = ByteEncoding::kFractionBits;
    const Channel c = channel;
    const uint8_t* const inputs[] = {rows[0], rows[1], rows[2]};
    const size_t n = __riscv_vsetvlmax_e8m4();
    for (size_t x = 0; x < count; x = next_block(x, n, count)) {
        vuint8m4_t levels = __riscv_vle8_v_u8m4(inputs[0] + x, n);
        if (c.mixes) {
            vuint16m8_t sum = __riscv_vsrl(__riscv_vwmulu(levels, c.luma, n), 1, n);
#pragma GCC unroll 2
            for (int i = 0; i < 2; ++i) {
                if (c.gains[i] == 0)
                    continue;
                const vuint8m4_t input = __riscv_vle8_v_u8m4(inputs[i + 1] + x, n);
                sum = c.gains[i] > 0 ? __riscv_vwmaccu(sum, c.gains[i], input, n)
                                     : __riscv_vsub(sum, __riscv_vwmulu(input, -c.gains[i], n), n);
            }
            vint16m8_t centred =
                __riscv_vreinterpret_i16m8(__riscv_vadd(sum, c.offset + (1 << (kBits - 1)), n));
            centred = __riscv_vmin(__riscv_vmax(centred, -128 * (1 << kBits), n), 127 << kBits, n);
            levels =
                __riscv_vxor(__riscv_vnsrl(__riscv_vreinterpret_u16m8(centred), kBits, n), 0x80, n);
        }
        if (c.scales) {
            const vuint16m8_t product =
                __riscv_vwmulu(__riscv_vminu(levels, c.scale.highest, n), c.scale.gain, n);
            levels = __riscv_vnsrl(__riscv_vadd(product, c.scale.offset, n), 8, n);
        } else {
            levels = __riscv_vxor(levels, c.flip, n);
        }
        if (step == 1)
            __riscv_vse8(out + x, levels, n);
        else
            __riscv_vsse8(out + x * step, step, levels, n);
    }
}

} // namespace npu::thead
