// The media stack of the Hi3516CV500 family, the Hi3519AV100 and the Hi3559AV100.

#include "backends/nnie/libraries.h"
#include "boards/vpss_channel.h"
#include "npu/error.h"

namespace npu::board {

namespace {

/// The start of VIDEO_FRAME_S, which is the same on 32 and 64 bits.
struct VideoFrame {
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

static_assert(offsetof(VideoFrame, strides) == 44 && offsetof(VideoFrame, addresses) == 120);
static_assert(offsetof(VideoFrame, margins) == 216 && offsetof(VideoFrame, microseconds) == 240);

// The numbers of the formats after these differ between the chips.
constexpr uint32_t kYvu420 = 26;
constexpr uint32_t kYuv420 = 29;

FrameLayout layout_of(const VideoFrame& frame) {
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
    return {frame.pixel_format == kYvu420 ? PixelFormat::NV21 : PixelFormat::NV12,
            colorimetry,
            {static_cast<int>(frame.width), static_cast<int>(frame.height)},
            frame.margins,
            frame.addresses,
            frame.strides};
}

using Status = VpssChannel::Status;

/// None of these starts or stops the media system: that belongs to the program that runs the
/// sensor.
struct Sdk {
    SharedLibrary mpi = nnie::open_mpi();

    Status (*get_frame)(int32_t group, int32_t channel, Record*,
                        int32_t milliseconds) = mpi.bind("HI_MPI_VPSS_GetChnFrame");
    Status (*release_frame)(int32_t group, int32_t channel,
                            const Record*) = mpi.bind("HI_MPI_VPSS_ReleaseChnFrame");
    void* (*map_cached)(uint64_t physical, uint32_t size) = mpi.bind("HI_MPI_SYS_MmapCache");
    Status (*flush)(uint64_t physical, void* mapped,
                    uint32_t size) = mpi.bind("HI_MPI_SYS_MflushCache");
    Status (*unmap)(void* mapped, uint32_t size) = mpi.bind("HI_MPI_SYS_Munmap");
    Status (*now)(uint64_t* microseconds) = mpi.bind("HI_MPI_SYS_GetCurPTS");
};

class Channel : public VpssChannel {
public:
    Channel(Board& board, const Sdk& sdk, const CameraSettings& settings)
        : VpssChannel(board,
                      {std::max(settings.group, 0), std::max(settings.channel, 0), "/dev/vpss",
                       "/proc/umap/vpss"},
                      settings.timeout),
          sdk_(sdk) {}

private:
    Status borrow(std::chrono::milliseconds patience, Loan& loan) override {
        Record record;
        const Status status =
            sdk_.get_frame(place_.group, place_.channel, &record, patience.count());
        const auto frame = record.as<VideoFrame>();
        uint64_t now = 0;
        sdk_.now(&now);
        loan = {[&sdk = sdk_, place = place_, record] {
                    sdk.release_frame(place.group, place.channel, &record);
                },
                [frame] { return layout_of(frame); },
                std::chrono::microseconds(now - frame.microseconds)};
        return status;
    }

    const Sdk& sdk_;
};

class HiSilicon : public Board {
public:
    const char* name() const override { return "HiSilicon"; }

    std::unique_ptr<Camera> open_camera(const CameraSettings& settings) override {
        return std::make_unique<Channel>(*this, sdk_, settings);
    }

    uint8_t* map(uint64_t physical, uint32_t size) override {
        void* mapped = sdk_.map_cached(physical, size);
        if (mapped)
            invalidate(physical, mapped, size);
        return static_cast<uint8_t*>(mapped);
    }

    void unmap(void* mapped, uint32_t size) override { sdk_.unmap(mapped, size); }

    /// The vendor's one call does both.
    void invalidate(uint64_t physical, void* mapped, uint32_t size) override {
        flush(physical, mapped, size);
    }

    void flush(uint64_t physical, void* mapped, uint32_t size) override {
        sdk_.flush(physical, mapped, size);
    }

private:
    Sdk sdk_;
};

} // namespace

} // namespace npu::board

npu::board::Board* npu_board() {
    // Never destroyed: a frame may outlive main().
    static auto* const board = new npu::board::HiSilicon;
    return board;
}
