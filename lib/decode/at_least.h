#pragma once

#include <cstring>

#include "core/tensor.h"

namespace npu {

/// A threshold moved into a tensor's stored form, so that a search converts no element.
///
/// For every type, the stored values that reach a threshold are one range of bit patterns, so one
/// unsigned comparison serves integers and floats alike. The test may admit a value a rounding
/// step too low, or a NaN; it never misses one.
class AtLeast {
public:
    AtLeast(const TensorInfo& tensor, float threshold);

    /// The first of the adjacent elements `from` to `count` that passes, or else `count`.
    size_t find(const std::byte* elements, size_t from, size_t count) const;

    bool passes(const std::byte* element) const {
        switch (width_) {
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
        return static_cast<Bits>(bits - low_) <= static_cast<Bits>(span_);
    }

    size_t width_;
    uint64_t low_ = 0;
    uint64_t span_ = 0;
};

} // namespace npu
