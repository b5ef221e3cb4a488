#pragma once

#include <cstddef>
#include <cstdint>

#include <arm_neon.h>

namespace npu::neon {

inline constexpr int kLanes = 16;

/// A row with so many bytes to each step.
template <int Bytes, typename Byte>
struct Row {
    static constexpr int kBytes = Bytes;
    Byte* at;

    void advance() {
        at += kLanes * Bytes;
#ifdef __arm__
        // Here a load can add to its address but takes no offset, and GCC would compute each anew.
        asm("" : "+r"(at));
#endif
    }
};

template <int Bytes = 1, typename Byte>
Row<Bytes, Byte> row(Byte* first) {
    return {first};
}

/// Calls `body` with each row's place for each vector of steps, `Vectors` times in a pass. The last
/// pass overlaps the one before, so that nothing is touched beyond `count`, which must fill one.
/// The first argument tells `body` whether it begins a pass.
template <int Vectors, typename Body, typename... Rows>
[[gnu::always_inline]] inline void for_each_vector(size_t count, Body body, Rows... rows) {
    constexpr size_t kSteps = Vectors * kLanes;
    for (size_t passes = count / kSteps, overlap = -count % kSteps;; passes = 1, overlap = 0) {
        do {
#pragma GCC unroll 4
            for (int index = 0; index < Vectors; ++index) {
                body(index == 0, rows.at...);
                (rows.advance(), ...);
            }
        } while (--passes != 0);
        if (overlap == 0)
            return;
        ((rows.at -= overlap * Rows::kBytes), ...);
    }
}

/// A vector of each of the `Step` bytes that make a step.
template <int Step>
auto load(const uint8_t* at) {
    if constexpr (Step == 1) {
        struct {
            uint8x16_t val[1];
        } alone{{vld1q_u8(at)}};
        return alone;
    } else if constexpr (Step == 2) {
        return vld2q_u8(at);
    } else if constexpr (Step == 3) {
        return vld3q_u8(at);
    } else {
        return vld4q_u8(at);
    }
}

/// A byte to multiply by. AArch64 needs it in all lanes to multiply the upper half of a vector.
class Gain {
public:
#ifdef __aarch64__
    explicit Gain(uint8_t value) : lanes_(vdupq_n_u8(value)) {}

    template <bool Upper>
    uint16x8_t times(uint8x16_t bytes) const {
        return Upper ? vmull_high_u8(bytes, lanes_)
                     : vmull_u8(vget_low_u8(bytes), vget_low_u8(lanes_));
    }
    template <bool Upper>
    uint16x8_t added(uint16x8_t sum, uint8x16_t bytes) const {
        return Upper ? vmlal_high_u8(sum, bytes, lanes_)
                     : vmlal_u8(sum, vget_low_u8(bytes), vget_low_u8(lanes_));
    }
    template <bool Upper>
    uint16x8_t taken(uint16x8_t sum, uint8x16_t bytes) const {
        return Upper ? vmlsl_high_u8(sum, bytes, lanes_)
                     : vmlsl_u8(sum, vget_low_u8(bytes), vget_low_u8(lanes_));
    }

private:
    uint8x16_t lanes_;
#else
    explicit Gain(uint8_t value) : lanes_(vdup_n_u8(value)) {}

    template <bool Upper>
    uint16x8_t times(uint8x16_t bytes) const {
        return vmull_u8(half<Upper>(bytes), lanes_);
    }
    template <bool Upper>
    uint16x8_t added(uint16x8_t sum, uint8x16_t bytes) const {
        return vmlal_u8(sum, half<Upper>(bytes), lanes_);
    }
    template <bool Upper>
    uint16x8_t taken(uint16x8_t sum, uint8x16_t bytes) const {
        return vmlsl_u8(sum, half<Upper>(bytes), lanes_);
    }

private:
    template <bool Upper>
    static uint8x8_t half(uint8x16_t bytes) {
        return Upper ? vget_high_u8(bytes) : vget_low_u8(bytes);
    }

    uint8x8_t lanes_;
#endif
};

/// These cores' own prefetchers need a few misses to find each new row.
inline void prefetch_beyond(const uint8_t* at) {
    __builtin_prefetch(at + 256);
}

} // namespace npu::neon
