#include "boards/sophgo/frames.h"

#include "npu/error.h"

namespace npu::board::sophgo {

namespace {

constexpr std::pair<abi::Format, PixelFormat> kFormats[] = {
    {abi::kRgb, PixelFormat::RGB},    {abi::kBgr, PixelFormat::BGR},
    {abi::kY42b, PixelFormat::Y42B},  {abi::kI420, PixelFormat::I420},
    {abi::kGray, PixelFormat::GRAY8}, {abi::kNv12, PixelFormat::NV12},
    {abi::kNv21, PixelFormat::NV21},  {abi::kNv16, PixelFormat::NV16},
    {abi::kYuy2, PixelFormat::YUY2},  {abi::kUyvy, PixelFormat::UYVY},
};

uint32_t length_of(const FrameLayout& layout, int plane) {
    return layout.strides[plane] *
           (layout.stored.height >> info_of(layout.format).components[plane].shift_y);
}

} // namespace

std::optional<abi::Format> number_of(PixelFormat format) {
    for (const auto& [number, known] : kFormats) {
        if (known == format)
            return number;
    }
    return std::nullopt;
}

FrameLayout layout_of(const abi::VideoFrame& frame) {
    for (const auto& [number, format] : kFormats) {
        if (number == frame.format)
            return {format, kColors, frame.size, frame.margins, frame.addresses, frame.strides};
    }
    throw Error(Error::Kind::Settings, "The VPSS channel gives pixel format ", frame.format,
                ", which cannot be read. Set its enPixelFormat to PIXEL_FORMAT_NV21.");
}

abi::VideoFrame record_of(const FrameLayout& layout) {
    abi::VideoFrame frame;
    frame.size = layout.stored;
    frame.format = number_of(layout.format).value();
    frame.margins = layout.margins;
    for (int plane = 0; plane < info_of(layout.format).plane_count; ++plane) {
        frame.addresses[plane] = layout.addresses[plane];
        frame.strides[plane] = layout.strides[plane];
        frame.lengths[plane] = length_of(layout, plane);
    }
    return frame;
}

FrameLayout layout_at(uint64_t address, const VideoMode& mode) {
    const FormatInfo& info = info_of(mode.format);
    FrameLayout layout{mode.format, mode.colorimetry, mode.size, {}, {}, {}};
    for (int plane = 0; plane < info.plane_count; ++plane) {
        const Component& component = info.components[plane];
        layout.strides[plane] = aligned((mode.size.width >> component.shift_x) * component.step);
    }
    if (mode.format == PixelFormat::I420)
        layout.strides[0] = 2 * layout.strides[1];
    for (int plane = 0; plane < info.plane_count; ++plane) {
        layout.addresses[plane] = address;
        address += length_of(layout, plane);
    }
    return layout;
}

uint32_t block_size_of(const VideoMode& mode) {
    // The encoder reads whole macroblocks.
    constexpr int kRows = 16;
    VideoMode padded = mode;
    padded.size.height = (mode.size.height + kRows - 1) / kRows * kRows;
    return layout_at(0, padded).span();
}

} // namespace npu::board::sophgo
