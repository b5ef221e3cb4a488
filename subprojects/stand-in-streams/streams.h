#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

// The simplest streams that stock decoders play. Video is stored as raw samples.

namespace stand_in {

using Bytes = std::vector<uint8_t>;

/// A 4:2:0 picture.
struct Planes {
    int width;
    int height;
    std::array<const uint8_t*, 3> starts; ///< Of Y, U and V.
    std::array<size_t, 3> strides;
    int chroma_step;
};

struct Colors {
    bool is_present;
    uint8_t standard;
    bool is_full_range;
    bool has_colors;
    std::array<uint8_t, 3> colors;
};

struct PixelShape {
    bool has_shape;
    uint8_t shape_kind;
    uint8_t overscan[2];
    uint16_t shape[2];
};

struct VideoSignal : PixelShape, Colors {};

struct Coded {
    Bytes headers; ///< Only before a key frame.
    Bytes body;
};

/// `number` counts from the last key frame. Blocks that equal those in `history` are skipped.
Coded write_h264(const Planes& picture, int number, const VideoSignal& signal, Bytes& history);
/// Shows nothing, but is as long as a real frame.
Coded write_grey_h264(const Planes& picture, int number, const VideoSignal& signal, size_t size);
Coded write_h265(const Planes& picture, int number, const VideoSignal& signal);
Bytes write_jpeg(const Planes& picture, int quality);

} // namespace stand_in
