// The media stack of the Hi3516CV500 family, the Hi3519AV100 and the Hi3559AV100.

#include "boards/media_stack.h"
#include "backends/nnie/libraries.h"
#include "npu/error.h"

namespace npu::camera {

namespace {

/// The start of VIDEO_FRAME_S, which is the same on 32 and 64 bits.
struct Frame {
    uint32_t width;
    uint32_t height;
    uint32_t field;
    uint32_t pixel_format;
    uint32_t tiling;
    uint32_t compression;
    uint32_t dynamic_range;
    uint32_t gamut;
    uint32_t header_strides[3];
    std::array<uint32_t, 3> strides;
    uint32_t extension_strides[3];
    alignas(8) uint64_t header_addresses[6];
    std::array<uint64_t, 3> addresses;
    uint64_t other_addresses[9];
    Margins margins;
    uint32_t luminance_range[2];
    uint32_t number;
    alignas(8) uint64_t microseconds;
};

static_assert(offsetof(Frame, strides) == 44 && offsetof(Frame, addresses) == 120);
static_assert(offsetof(Frame, margins) == 216 && offsetof(Frame, microseconds) == 240);

// The numbers of the formats after these differ between the chips.
constexpr uint32_t kYvu420 = 26;
constexpr uint32_t kYuv420 = 29;

FrameLayout describe(const FrameRecord& record) {
    const auto frame = record.as<Frame>();
    const auto expect = [](bool holds, const char* fault, const char* setting) {
        if (!holds)
            throw Error(Error::Kind::Settings, "The VPSS channel's frames ", fault,
                        ", so they cannot be read. Set its ", setting, ".");
    };
    expect(frame.pixel_format == kYvu420 || frame.pixel_format == kYuv420, "are not 4:2:0",
           "enPixelFormat to PIXEL_FORMAT_YVU_SEMIPLANAR_420");
    expect(frame.compression == 0, "are compressed", "enCompressMode to COMPRESS_MODE_NONE");
    expect(frame.tiling == 0, "are tiled", "enVideoFormat to VIDEO_FORMAT_LINEAR");
    expect(frame.dynamic_range == 0, "have 10 bits", "enDynamicRange to DYNAMIC_RANGE_SDR8");

    Colorimetry colorimetry = frame.gamut == 0 ? kBt601 : kBt709;
    colorimetry.full_range = true; // The ISP's default; a frame does not say.
    return layout_of(frame, frame.pixel_format == kYvu420 ? PixelFormat::NV21 : PixelFormat::NV12,
                     colorimetry);
}

} // namespace

MediaStack open_hisilicon() {
    const SharedLibrary mpi = nnie::open_mpi();
    MediaStack stack{};
    find(mpi, "HI_MPI_VPSS_GetChnFrame", stack.get_frame);
    find(mpi, "HI_MPI_VPSS_ReleaseChnFrame", stack.release_frame);
    find(mpi, "HI_MPI_SYS_MmapCache", stack.map_cached);
    find(mpi, "HI_MPI_SYS_MflushCache", stack.invalidate);
    find(mpi, "HI_MPI_SYS_Munmap", stack.unmap);
    find(mpi, "HI_MPI_SYS_GetCurPTS", stack.now);
    stack.describe = describe;
    stack.device = "/dev/vpss";
    stack.status_file = "/proc/umap/vpss";
    return stack;
}

} // namespace npu::camera
