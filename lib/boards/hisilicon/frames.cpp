#include "boards/hisilicon/frames.h"

#include "boards/hisilicon/sdk.h"
#include "npu/error.h"

namespace npu::board::hisilicon {

namespace {

/// What keeps the CPU from reading a frame, and the channel's setting that mends it.
std::optional<std::pair<const char*, const char*>> packing_of(const abi::VideoFrame& frame) {
    if (frame.format != abi::kNv21 && frame.format != abi::kNv12)
        return {{"are not 4:2:0", "enPixelFormat to PIXEL_FORMAT_YVU_SEMIPLANAR_420"}};
    if (frame.compression != 0)
        return {{"are compressed", "enCompressMode to COMPRESS_MODE_NONE"}};
    if (frame.tiling != 0)
        return {{"are tiled", "enVideoFormat to VIDEO_FORMAT_LINEAR"}};
    if (frame.dynamic_range != 0)
        return {{"have 10 bits", "enDynamicRange to DYNAMIC_RANGE_SDR8"}};
    return std::nullopt;
}

} // namespace

Colorimetry colors_of(const abi::VideoFrame& frame) {
    Colorimetry colors = frame.gamut == abi::kGamut601 ? kBt601 : kBt709;
    colors.full_range = true; // The ISP's default; a frame does not say.
    return colors;
}

bool is_plain(const abi::VideoFrame& frame) {
    return !packing_of(frame);
}

FrameLayout layout_of(const abi::VideoFrame& frame) {
    if (const auto packing = packing_of(frame))
        throw Error(Error::Kind::Settings, "The VPSS channel's frames ", packing->first,
                    ", so they cannot be read. Set its ", packing->second, ".");
    return {frame.format == abi::kNv21 ? PixelFormat::NV21 : PixelFormat::NV12,
            colors_of(frame),
            frame.size,
            frame.margins,
            frame.addresses,
            frame.strides};
}

abi::VideoFrame record_of(const FrameLayout& layout) {
    abi::VideoFrame frame;
    frame.size = layout.stored;
    frame.format = layout.format == PixelFormat::NV12 ? abi::kNv12 : abi::kNv21;
    frame.gamut = layout.colorimetry.kr == kBt601.kr ? abi::kGamut601 : abi::kGamut709;
    frame.addresses = layout.addresses;
    frame.strides = layout.strides;
    if (const abi::BlockHandle block = media().block_at(frame.addresses[0]); block != abi::kInvalid)
        frame.pool = media().pool_of(block);
    return frame;
}

abi::VideoFrame part_of(abi::VideoFrame frame, const Rect& part) {
    frame.size = part.size();
    frame.addresses[0] += part.y * frame.strides[0] + part.x;
    frame.addresses[1] += part.y / 2 * frame.strides[1] + part.x;
    return frame;
}

FrameLayout layout_at(uint64_t address, const VideoMode& mode) {
    const uint32_t stride = round_up(mode.size.width, abi::kAlignment);
    return {mode.format,
            mode.colorimetry,
            mode.size,
            {},
            {address, address + uint64_t{stride} * mode.size.height},
            {stride, stride}};
}

uint32_t block_size_of(const VideoMode& mode) {
    // The encoders read whole coding units.
    constexpr uint32_t kRows = 64;
    return round_up(mode.size.width, abi::kAlignment) * round_up(mode.size.height, kRows) * 3 / 2;
}

} // namespace npu::board::hisilicon
