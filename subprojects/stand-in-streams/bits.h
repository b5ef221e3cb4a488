#pragma once

#include <algorithm>

#include "streams.h"

namespace stand_in {

/// 16 by 16 samples of Y, then 8 by 8 of U and of V.
using Macroblock = std::array<uint8_t, 384>;

class Macroblocks {
public:
    explicit Macroblocks(const Planes& picture) : picture_(picture) {}

    int columns() const { return (picture_.width + 15) / 16; }
    int rows() const { return (picture_.height + 15) / 16; }
    int count() const { return columns() * rows(); }

    Macroblock operator[](int index) const {
        Macroblock block;
        uint8_t* out = block.data();
        for (int part = 0; part < 3; ++part) {
            const int shift = part > 0 ? 1 : 0;
            const int side = 16 >> shift;
            const int step = part > 0 ? picture_.chroma_step : 1;
            for (int y = index / columns() * side, end = y + side; y < end; ++y) {
                const uint8_t* row =
                    picture_.starts[part] +
                    std::min(y, (picture_.height >> shift) - 1) * picture_.strides[part];
                for (int x = index % columns() * side, last = x + side; x < last; ++x)
                    *out++ = row[std::min(x, (picture_.width >> shift) - 1) * step];
            }
        }
        return block;
    }

private:
    const Planes& picture_;
};

class Bits {
public:
    Bits& put(uint32_t value, int count) {
        for (int bit = count - 1; bit >= 0; --bit, ++used_) {
            if (used_ % 8 == 0)
                bytes_.push_back(0);
            bytes_.back() |= (value >> bit & 1) << (7 - used_ % 8);
        }
        return *this;
    }

    /// In the exponential Golomb code.
    Bits& numbers(std::initializer_list<uint32_t> values) {
        for (const uint32_t value : values) {
            const int length = 32 - __builtin_clz(value + 1);
            put(0, length - 1).put(value + 1, length);
        }
        return *this;
    }

    /// From the next whole byte on.
    template <typename Range>
    Bits& raw(const Range& bytes) {
        bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
        used_ = 0;
        return *this;
    }

    /// The start of a VUI, which H.264 and H.265 have in common.
    Bits& signal(const VideoSignal& signal) {
        put(signal.has_shape, 1);
        if (signal.has_shape)
            put(signal.shape_kind, 8).put(signal.shape[0], 16).put(signal.shape[1], 16);
        put(0, 1).put(signal.is_present, 1);
        if (signal.is_present)
            put(signal.standard, 3).put(signal.is_full_range, 1).put(signal.has_colors, 1);
        for (int index = 0; signal.is_present && signal.has_colors && index < 3; ++index)
            put(signal.colors[index], 8);
        return *this;
    }

    const Bytes& bytes() const { return bytes_; }

    /// As a NAL unit, which no start code may lie in.
    void append_unit_to(Bytes& stream) const {
        stream.insert(stream.end(), {0, 0, 0, 1});
        int zeros = 0;
        for (const uint8_t byte : bytes_) {
            if (zeros == 2 && byte <= 3) {
                stream.push_back(3);
                zeros = 0;
            }
            stream.push_back(byte);
            zeros = byte == 0 ? zeros + 1 : 0;
        }
    }

private:
    Bytes bytes_;
    size_t used_ = 0;
};

} // namespace stand_in
