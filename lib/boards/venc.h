#pragma once

#include "boards/board.h"
#include "boards/vendor.h"

// What the encoders of both vendors have in common.

namespace npu::board::venc {

/// Throws unless the size is even and within the limits.
void check_size(const EncoderSettings& settings, const Size& least, const Size& most);

/// What the rate control is told. It only shares the bits among frames, so a whole number of frames
/// is near enough. Video faster than `highest` gets as many bits a frame as it would have had.
struct Rate {
    Rate(const EncoderSettings& settings, int highest);

    int frames;
    int kilobits;
};

/// Changes a VENC_H264_VUI_S or VENC_H265_VUI_S. Without this, players take the camera's full range
/// for the limited one, and all pixels for square.
void describe_pixels(const EncoderSettings& settings, Record& vui);

/// Appends a pack of the encoder's output.
void append(EncodedFrame& frame, Codec codec, uint32_t unit_type, const uint8_t* bytes,
            uint32_t offset, uint32_t length);

} // namespace npu::board::venc
