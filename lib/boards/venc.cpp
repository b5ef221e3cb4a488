#include "boards/venc.h"

#include <algorithm>
#include <numeric>

#include "npu/error.h"

namespace npu::board::venc {

namespace {

constexpr uint32_t kH264KeyUnit = 5;
constexpr uint32_t kH265KeyUnit = 19;

/// VENC_VUI_ASPECT_RATIO_S
struct PixelShape {
    static constexpr uint8_t kAsGiven = 255;

    bool is_present;
    uint8_t kind;
    uint8_t overscan[2];
    uint16_t width;
    uint16_t height;
};

/// VENC_VUI_VIDEO_SIGNAL_S
struct VideoSignal {
    static constexpr size_t kOffsetInH264 = 20;
    static constexpr size_t kOffsetInH265 = 24;
    static constexpr uint8_t kAnyStandard = 5;

    bool is_present;
    uint8_t television_standard;
    bool is_full_range;
    bool has_colors;
    ColorCodes colors;
};

static_assert(sizeof(PixelShape) == 8 && sizeof(VideoSignal) == 7);

/// In lowest terms, as the drivers demand.
PixelShape shape_of(const Size& pixel) {
    const int divisor = std::max(pixel.width, pixel.height) / (UINT16_MAX + 1) + 1;
    const int width = std::max(pixel.width / divisor, 1);
    const int height = std::max(pixel.height / divisor, 1);
    const int common = std::gcd(width, height);
    return {true,
            PixelShape::kAsGiven,
            {},
            static_cast<uint16_t>(width / common),
            static_cast<uint16_t>(height / common)};
}

} // namespace

void check_size(const EncoderSettings& settings, const Size& least, const Size& most) {
    constexpr const char* kNames[] = {"H.264", "H.265", "JPEG"};
    const auto fits = [](int side, int shortest, int longest) {
        return side >= shortest && side <= longest && side % 2 == 0;
    };
    const Size& size = settings.mode.size;
    if (!fits(size.width, least.width, most.width) || !fits(size.height, least.height, most.height))
        throw Error(Error::Kind::Settings, "The board cannot encode ",
                    kNames[static_cast<int>(settings.codec)], " at ", size,
                    ". Use an even size from ", least, " to ", most, ".");
}

Rate::Rate(const EncoderSettings& settings, int highest) {
    const VideoMode& mode = settings.mode;
    const int real = mode.frames > 0 ? (mode.frames + mode.seconds / 2) / mode.seconds : 30;
    frames = std::clamp(real, 1, highest);
    kilobits = settings.kilobits * highest / std::max(real, highest);
}

void describe_pixels(const EncoderSettings& settings, Record& vui) {
    vui.put(settings.codec == Codec::H264 ? VideoSignal::kOffsetInH264 : VideoSignal::kOffsetInH265,
            VideoSignal{true, VideoSignal::kAnyStandard, settings.mode.colorimetry.full_range, true,
                        settings.colors});
    if (settings.pixel_shape.width != settings.pixel_shape.height)
        vui.put(0, shape_of(settings.pixel_shape));
}

void append(EncodedFrame& frame, Codec codec, uint32_t unit_type, const uint8_t* bytes,
            uint32_t offset, uint32_t length) {
    if (!bytes)
        throw Error(Error::Kind::NotFound, "Cannot map the encoder's output. Run as root.");
    frame.bytes.insert(frame.bytes.end(), bytes + offset, bytes + length);
    frame.is_key |=
        codec == Codec::Jpeg || unit_type == (codec == Codec::H264 ? kH264KeyUnit : kH265KeyUnit);
}

} // namespace npu::board::venc
