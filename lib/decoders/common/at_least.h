#pragma once

#include <cstring>

#include "npu/tensor.h"

namespace npu {

/// A threshold moved into a tensor's stored form, so that a search converts no element.
///
/// For every type, the stored values that reach a threshold are one range of bit patterns, so one
/// unsigned comparison serves integers and floats alike. The test may admit a value a rounding
/// step too low, or a NaN; it never misses one.
class AtLeast {
public:
    /// The bit patterns from `low` to `low + span`.
    struct Range {
        size_t width;
        bool is_signed; ///< They are also a range of signed integers.
        uint64_t low;
        uint64_t span;
    };

    /// Runs of adjacent elements, such as the classes of each cell, or padded rows.
    struct Runs {
        const std::byte* first;
        size_t length;
        size_t count;
        ptrdiff_t stride; ///< Bytes.

        const std::byte* operator[](size_t run) const { return first + run * stride; }
    };

    AtLeast(const TensorInfo& tensor, float threshold);

    /// The first of the adjacent elements `from` to `count` that passes, or else `count`.
    size_t find(const std::byte* elements, size_t from, size_t count) const;

    /// The first run, from `from`, in which something may pass, or else their count.
    size_t skip_runs(const Runs& runs, size_t from) const;

    bool passes(const std::byte* element) const {
        switch (range_.width) {
        case 1:
            return passes_as<uint8_t>(element);
        case 2:
            return passes_as<uint16_t>(element);
        case 4:
            return passes_as<uint32_t>(element);
        default:
            return passes_as<uint64_t>(element);
        }
    }

private:
    template <typename Bits>
    bool passes_as(const std::byte* element) const {
        Bits bits;
        std::memcpy(&bits, element, sizeof bits);
        return static_cast<Bits>(bits - range_.low) <= static_cast<Bits>(range_.span);
    }

    Range range_;
};

} // namespace npu
