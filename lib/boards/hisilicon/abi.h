#pragma once

#include <array>

#include "boards/frame.h"

// The structures of HiSilicon's media libraries: MPP 2.0.2 for the Hi3516CV500 family, 2.0.1 for
// the Hi3519AV100 and 2.0.3 for the Hi3559AV100.

namespace npu::board::hisilicon::abi {

using Bool = uint32_t;
using PoolId = uint32_t;
using BlockHandle = uint32_t;

inline constexpr uint32_t kInvalid = UINT32_MAX;
/// Of a row's length for the VGS, and also of its address for the IVE and the encoders.
inline constexpr uint32_t kAlignment = 16;

/// The numbers of the formats after these differ between the chips.
enum Format : uint32_t { kNv21 = 26, kNv12 = 29 };
enum Gamut : uint32_t { kGamut601, kGamut709 };

/// VIDEO_FRAME_INFO_S
struct VideoFrame {
    static constexpr uint32_t kProgressive = 4;

    Size size;
    uint32_t field = kProgressive;
    Format format = kNv21;
    uint32_t tiling = 0;
    uint32_t compression = 0;
    uint32_t dynamic_range = 0;
    Gamut gamut = kGamut601;
    uint32_t header_strides[3]{};
    std::array<uint32_t, 3> strides{};
    uint32_t extension_strides[3]{};
    alignas(8) uint64_t header_addresses[6]{};
    std::array<uint64_t, 3> addresses{};
    uint64_t other_addresses[9]{};
    Margins margins{};
    uint32_t luminance_range[2]{};
    uint32_t number = 0;
    alignas(8) uint64_t microseconds = 0;
    uint64_t private_data = 0;
    uint32_t flags = 0;
    alignas(8) uint64_t supplement_addresses[5]{};
    void* supplements[5]{};
    alignas(8) PoolId pool = kInvalid;
    uint32_t module = 0;
};

static_assert(offsetof(VideoFrame, strides) == 44 && offsetof(VideoFrame, addresses) == 120);
static_assert(offsetof(VideoFrame, margins) == 216 && offsetof(VideoFrame, microseconds) == 240);
static_assert(sizeof(VideoFrame) == (sizeof(void*) == 4 ? 336 : 352));

/// Where u32Depth lies in VPSS_CHN_ATTR_S and in VPSS_EXT_CHN_ATTR_S.
inline constexpr size_t kDepthOffset = 44;
inline constexpr size_t kExtendedDepthOffset = 28;

/// VB_POOL_CONFIG_S
struct PoolConfig {
    alignas(8) uint64_t block_size = 0;
    uint32_t block_count = 0;
    uint32_t mapping = 0;
    char zone[32]{}; ///< Half of that in most SDKs.
};

/// VGS_TASK_ATTR_S
struct ScalingTask {
    VideoFrame from;
    VideoFrame to;
    uint64_t private_data[5]{};
};

/// IVE_IMAGE_S
struct IveImage {
    enum Type : uint32_t { kSemiPlanar420 = 2, kThreePlanes = 11 };

    alignas(8) std::array<uint64_t, 3> addresses{};
    std::array<uint64_t, 3> mappings{};
    std::array<uint32_t, 3> strides{};
    Size size;
    Type type = kSemiPlanar420;
};

static_assert(sizeof(IveImage) == 72);

/// IVE_CSC_MODE_E. The vendor's "video" modes keep the range, and its "picture" modes are between
/// limited YUV and full RGB. Each mode for BT.709 is one more than that for BT.601.
enum class Conversion : uint32_t {
    FromFull601 = 0,
    FromLimited601 = 2,
    ToFull601 = 8,
    ToLimited601 = 10,
};

/// VENC_CHN_ATTR_S
struct Encoding {
    enum Payload : uint32_t { kJpeg = 26, kH264 = 96, kH265 = 265 };
    /// SDK 2.0.2 put another mode before those for H.265.
    enum Control : uint32_t { kH264Constant = 1, kOldH265Constant = 10, kH265Constant = 11 };

    Payload payload = kJpeg;
    Size largest;
    uint32_t buffer_size = 0;
    uint32_t profile = 0;
    Bool gives_whole_frames = 1;
    Size size;
    uint32_t details[7]{};
    Control control = kH264Constant;
    uint32_t key_interval = 0;
    uint32_t seconds_averaged = 1;
    uint32_t rate_in = 0;
    uint32_t rate_out = 0;
    uint32_t kilobits = 0;
    /// The structure of the group of pictures, at a place that differs. Zeros are P frames only.
    uint32_t rest[8]{};
};

static_assert(sizeof(Encoding) == 116 && offsetof(Encoding, control) == 60);

/// VENC_PACK_S
struct Pack {
    alignas(8) uint64_t address;
    const uint8_t* bytes;
    uint32_t length;
    alignas(8) uint64_t microseconds;
    Bool ends_frame;
    uint32_t unit_type;
    uint32_t offset;
    uint32_t details[25];
};

static_assert(sizeof(Pack) == (sizeof(void*) == 4 ? 136 : 144));

/// VENC_STREAM_S
struct alignas(8) Stream {
    Pack* packs = nullptr;
    uint32_t pack_count = 0;
    std::byte statistics[380 - sizeof(void*)]{};
};

static_assert(sizeof(Stream) == 384);

/// VO_PUB_ATTR_S
struct Panel {
    /// Bits of `interfaces`. Those from the LCD on take RGB, but for two of BT.656.
    static constexpr uint32_t kHdmi = 1 << 5;
    static constexpr uint32_t kRgbInterfaces = 1 << 6 | 0x7f << 9;
    static constexpr uint32_t k1080p60 = 10;
    static constexpr uint32_t kOwnTiming = 47;

    uint32_t background = 0;
    uint32_t interfaces = 0;
    uint32_t timing = 0;
    std::byte scanning[10]{};
    uint16_t height = 0;
    uint16_t blank_rows[2]{};
    uint16_t width = 0;
    std::byte rest[30]{};
};

static_assert(sizeof(Panel) == 60 && offsetof(Panel, height) == 22 && offsetof(Panel, width) == 28);

/// VO_VIDEO_LAYER_ATTR_S
struct Layer {
    Rect place;
    Size size;
    uint32_t rate = 0;
    Format format = kNv21;
    uint32_t options[3]{};
};

/// VO_CHN_ATTR_S
struct Window {
    uint32_t priority = 0;
    Rect place;
    Bool deflickers = 0;
};

/// VO_CSC_S
struct LayerColors {
    enum Matrix : uint32_t { kNone, k601To709, k601ToRgb = 3, k709ToRgb };

    Matrix matrix;
    uint32_t adjustments[4];
};

static_assert(sizeof(Layer) == 44 && sizeof(Window) == 24 && sizeof(LayerColors) == 20);

/// HI_HDMI_ATTR_S
struct HdmiSignal {
    static constexpr uint32_t kYuv444 = 2;
    static constexpr uint32_t kForceHdmi = 1;

    Bool is_hdmi;
    Bool has_video;
    uint32_t timing;
    uint32_t format_in;
    uint32_t format_out;
    uint32_t range_out;
    uint32_t deep_color;
    Bool has_wide_gamut;
    Bool has_audio;
    uint32_t audio_interface;
    Bool has_surround;
    uint32_t sample_rate;
    uint32_t downsampling;
    uint32_t sample_bits;
    uint32_t validity_bit;
    Bool describes_video;
    Bool other_options[6]; ///< Three more descriptions, debugging, HDCP and 3D.
    uint32_t mode_of_3d;
    uint32_t mode_without_edid;
    uint32_t rest[4];
};

static_assert(sizeof(HdmiSignal) == 112 && offsetof(HdmiSignal, mode_without_edid) == 92);

} // namespace npu::board::hisilicon::abi
