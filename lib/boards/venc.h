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

/// Gives a new channel its JPEG quality, or the description of its pixels, and starts it.
/// `Codecs` holds the vendor's functions.
template <typename Codecs>
void start(const Codecs& codecs, int channel, const EncoderSettings& settings,
           const char* memory_advice) {
    Record record;
    if (settings.codec == Codec::Jpeg) {
        check(codecs.get_jpeg(channel, &record), "read its JPEG settings");
        record.put<uint32_t>(0, settings.quality);
        check(codecs.set_jpeg(channel, &record), "set the JPEG quality");
    } else {
        const bool is_h264 = settings.codec == Codec::H264;
        check((is_h264 ? codecs.get_h264_vui : codecs.get_h265_vui)(channel, &record),
              "read a stream's description");
        describe_pixels(settings, record);
        check((is_h264 ? codecs.set_h264_vui : codecs.set_h265_vui)(channel, &record),
              "describe a stream's pixels");
    }
    const int32_t endless = -1;
    check(codecs.start(channel, &endless), "start its encoder", memory_advice);
}

/// Appends a pack of the encoder's output.
void append(EncodedFrame& frame, Codec codec, uint32_t unit_type, const uint8_t* bytes,
            uint32_t offset, uint32_t length);

} // namespace npu::board::venc
