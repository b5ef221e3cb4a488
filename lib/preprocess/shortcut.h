#pragma once

#include "preprocess/encoding.h"
#include "preprocess/taps.h"

namespace npu {

/// The two rows of a plane that one row of results lies between.
struct RowPair {
    const uint8_t* nearer;
    const uint8_t* farther;
    int weight; ///< As in Tap.

    static RowPair of(const Image& image, const Taps& taps, int y) {
        const Plane& plane = image.planes[taps.bundle.first.plane];
        const Tap& tap = taps.rows[y];
        return {plane.data + tap.nearer * plane.stride, plane.data + tap.farther * plane.stride,
                tap.weight};
    }
};

/// What leads from a frame to a surface, when both hold bytes and nothing is turned.
struct Route {
    struct Input {
        const Taps* taps = nullptr; ///< Null if no channel needs this input.
        int index = 0;              ///< Within their bundle.
    };

    const Encoding& encoding;
    std::array<Input, 3> inputs;
    Rect target;   ///< In pixels of the surface.
    bool is_exact; ///< Whole levels must come out just as the encoding's tables have them.

    uint8_t* row_in(std::byte* tensor, int y) const {
        return reinterpret_cast<uint8_t*>(tensor) +
               encoding.surface.offset_of(target.x, target.y + y);
    }
};

/// A faster way than Pass's own for some routes. It may be up to kLevelsOff from the reference.
class Shortcut {
public:
    static constexpr int kLevelsOff = 3;

    virtual ~Shortcut() = default;

    /// Builds its tables, or returns false if it does not serve this route.
    virtual bool prepare(const Route& route) = 0;
    virtual void run(const Route& route, const Image& image, std::byte* tensor) = 0;
};

} // namespace npu
