// The media stack of the CV180x, CV181x and SG200x.

#include "boards/media_stack.h"
#include "npu/error.h"

namespace npu::camera {

namespace {

/// The start of VIDEO_FRAME_S. The vendor pads its pointers, so one layout serves 32 and 64 bits.
struct Frame {
    uint32_t width;
    uint32_t height;
    uint32_t pixel_format;
    uint32_t unset_by_vpss[5];
    std::array<uint32_t, 3> strides;
    alignas(8) std::array<uint64_t, 3> addresses;
    uint64_t mappings[3];
    uint32_t lengths[3];
    Margins margins;
    uint32_t number;
    uint64_t microseconds;
};

static_assert(offsetof(Frame, strides) == 32 && offsetof(Frame, addresses) == 48);
static_assert(offsetof(Frame, margins) == 108 && offsetof(Frame, microseconds) == 120);

PixelFormat format_of(uint32_t number) {
    constexpr std::pair<uint32_t, PixelFormat> kFormats[] = {
        {0, PixelFormat::RGB},   {1, PixelFormat::BGR},    {12, PixelFormat::Y42B},
        {13, PixelFormat::I420}, {15, PixelFormat::GRAY8}, {18, PixelFormat::NV12},
        {19, PixelFormat::NV21}, {20, PixelFormat::NV16},  {22, PixelFormat::YUY2},
        {23, PixelFormat::UYVY},
    };
    for (const auto& [known, format] : kFormats) {
        if (known == number)
            return format;
    }
    throw Error(Error::Kind::Settings, "The VPSS channel gives pixel format ", number,
                ", which cannot be read. Set its enPixelFormat to PIXEL_FORMAT_NV21.");
}

FrameLayout describe(const FrameRecord& record) {
    const auto frame = record.as<Frame>();
    // The driver names no gamut, and always converts with this matrix.
    return layout_of(frame, format_of(frame.pixel_format), kBt601);
}

SharedLibrary open_library(const char* name) {
    return {name,
            "Put the folder with Sophgo's libraries, often /mnt/system/usr/lib, in "
            "LD_LIBRARY_PATH.",
            SharedLibrary::Symbols::Global};
}

SharedLibrary open_vpss() {
    try {
        return open_library("libvpss.so");
    } catch (const Error& error) {
        try {
            return open_library("libvpu.so"); // Its name in the first Milk-V Duo SDK.
        } catch (const Error& older) {
            throw Error(error.kind(), error.what(), " ", older.what());
        }
    }
}

} // namespace

MediaStack open_sophgo() {
    // The VPSS library needs this one, but does not name it.
    const SharedLibrary system = open_library("libsys.so");
    const SharedLibrary vpss = open_vpss();
    MediaStack stack{};
    find(vpss, "CVI_VPSS_GetChnFrame", stack.get_frame);
    find(vpss, "CVI_VPSS_ReleaseChnFrame", stack.release_frame);
    find(system, "CVI_SYS_MmapCache", stack.map_cached);
    find(system, "CVI_SYS_IonInvalidateCache", stack.invalidate);
    find(system, "CVI_SYS_Munmap", stack.unmap);
    find(system, "CVI_SYS_GetCurPTS", stack.now);
    stack.describe = describe;
    stack.device = "/dev/cvi-vpss";
    stack.status_file = "/proc/cvitek/vpss";
    return stack;
}

} // namespace npu::camera
