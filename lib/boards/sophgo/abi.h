#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "boards/frame.h"

// The structures of Sophgo's media libraries for the CV180x, CV181x and SG200x, as Milk-V's first
// and second SDK have them. The vendor pads its pointers, so one layout serves 32 and 64 bits.

namespace npu::board::sophgo::abi {

using Status = int32_t;
using PoolId = uint32_t;
using BlockHandle = uint64_t;

inline constexpr uint32_t kInvalid = 0xffffffff;
inline constexpr int kGroups = 16;
/// Of rows and planes, in bytes.
inline constexpr uint32_t kAlignment = 64;

enum Format : uint32_t {
    kRgb = 0,
    kBgr = 1,
    kPlanarRgb = 2,
    kBayer12 = 9,
    kY42b = 12,
    kI420 = 13,
    kGray = 15,
    kNv12 = 18,
    kNv21 = 19,
    kNv16 = 20,
    kYuy2 = 22,
    kUyvy = 23,
};

/// Equal numbers drop no frame.
struct Rate {
    int32_t in = -1;
    int32_t out = -1;
};

/// VIDEO_FRAME_INFO_S
struct alignas(8) VideoFrame {
    Size size;
    uint32_t format = 0;
    uint32_t unset_by_vpss[5]{};
    std::array<uint32_t, 3> strides{};
    alignas(8) std::array<uint64_t, 3> addresses{};
    std::array<uint64_t, 3> mappings{};
    std::array<uint32_t, 3> lengths{};
    Margins margins{};
    uint32_t number = 0;
    uint64_t microseconds = 0;
    uint64_t kernel_pointer = 0;
    uint32_t flags = 0;
    alignas(8) PoolId pool = 0;
};

/// VB_POOL_CONFIG_S
struct PoolConfig {
    uint32_t block_size = 0;
    uint32_t block_count = 0;
    uint32_t caching = 2;
    char name[32] = "gst-npu";
};

/// VB_CONFIG_S
struct CommonPools {
    uint32_t count = 0;
    PoolConfig pools[16];
};

/// struct sys_ion_data
struct IonBlock {
    uint32_t size = 0;
    uint32_t is_cached = 0;
    uint32_t descriptor = 0;
    alignas(8) uint64_t address = 0;
    char name[32]{};
};

/// MMF_CHN_S
struct Port {
    enum Module : uint32_t { kVpss = 6, kVideoInput = 14 };

    Module module;
    int32_t device;
    int32_t channel;
};

/// VPSS_GRP_ATTR_S
struct Group {
    Size size;
    uint32_t format = 0;
    Rate rate;
    uint8_t device = 0;
};

/// VPSS_CHN_ATTR_S
struct Channel {
    enum Fit : uint32_t { kFill = 0, kIntoTarget = 2 };

    Size size;
    uint32_t tiling = 0;
    uint32_t format = 0;
    Rate rate;
    bool mirror = false;
    bool flip = false;
    uint32_t depth = 1;
    Fit fit = kFill;
    bool has_border = false;
    uint32_t border_rgb = 0;
    Rect target;
    bool normalizes = false;
    std::array<float, 3> factor{};
    std::array<float, 3> subtrahend{};
    uint32_t rounding = 0;
};

/// VPSS_CROP_INFO_S
struct Crop {
    bool is_on = false;
    uint32_t in_pixels = 1;
    Rect area;
};

/// VI_DEV_ATTR_S, for raw pixels over MIPI. The first SDK's ends after `rate`.
struct InputDevice {
    uint32_t bus = 5;
    uint32_t multiplexing = 0;
    uint32_t progressive = 1;
    int32_t analog_channels[4]{-1, -1, -1, -1};
    uint32_t yuv_order = 4;
    uint32_t sync[6]{1, 1, 0, 0, 1, 0};
    uint32_t blanking[9]{0, 1920, 0, 0, 1080, 0, 0, 0, 0};
    uint32_t is_raw = 1;
    Size size;
    uint32_t wdr_mode = 0;
    uint32_t wdr_lines = 0;
    uint32_t synthetic_wdr = 0;
    uint32_t bayer_order = 0;
    uint32_t channels = 0;
    uint32_t rate = 0;
    uint8_t switching[9]{};
    bool has_no_slice_buffer = false;
};

/// VI_PIPE_ATTR_S
struct InputPipe {
    uint32_t bypass[2]{};
    Size size;
    uint32_t format = kBayer12;
    uint32_t compression = 1;
    uint32_t bit_width = 2;
    bool denoises = true;
    Rate rate;
    uint32_t flags = 0;
};

/// VI_CHN_ATTR_S
struct InputChannel {
    Size size;
    uint32_t format = kNv21;
    uint32_t dynamic_range = 0;
    uint32_t tiling = 0;
    uint32_t compression = 1;
    bool mirror = false;
    bool flip = false;
    uint32_t depth = 0;
    Rate rate;
    PoolId pool = kInvalid;
};

/// ISP_PUB_ATTR_S
struct IspMode {
    Rect window;
    Size size;
    float rate = 0;
    uint32_t bayer_order = 0;
    uint32_t wdr_mode = 0;
    uint8_t sensor_mode = 0;
};

/// ALG_LIB_S
struct Algorithm {
    int32_t id = 0;
    char name[20]{};
};

/// ISP_BIND_ATTR_S
struct IspAlgorithms {
    int32_t sensor = 0;
    Algorithm exposure{0, "cvi_ae_lib"};
    Algorithm focus;
    Algorithm white_balance{0, "cvi_awb_lib"};
};

/// RX_INIT_ATTR_S
struct Wiring {
    uint32_t receiver = 0xff;
    std::array<int16_t, 5> lanes{};
    std::array<int8_t, 5> swaps{};
    uint8_t clock = 0;
    bool chooses_clock = false;
};

/// SNS_COMBO_DEV_ATTR_S
struct Receiver {
    uint32_t settings[41];
    uint32_t number;
    uint32_t picture[6];
};

/// ISP_CMOS_SENSOR_IMAGE_MODE_S
struct SensorMode {
    uint16_t width;
    uint16_t height;
    float rate;
    uint8_t variant;
};

/// ISP_SENSOR_EXP_FUNC_S
struct SensorModeFunctions {
    void* unused[3];
    Status (*set_mode)(int32_t pipe, SensorMode*);
    Status (*set_wdr_mode)(int32_t pipe, uint8_t mode);
    void* more[3];
};

/// The start of ISP_SNS_OBJ_S. Two more members follow, or three in the second SDK, and the last is
/// a SensorProbe.
struct SensorDriver {
    Status (*enrol)(int32_t pipe, Algorithm* exposure, Algorithm* white_balance);
    Status (*withdraw)(int32_t pipe, Algorithm* exposure, Algorithm* white_balance);
    Status (*set_bus)(int32_t pipe, int8_t i2c);
    void* standby[2];
    void* flip;
    void* registers[2];
    Status (*set_start_values)(int32_t pipe, void* values);
    Status (*set_wiring)(Wiring*);
    void (*set_address)(int32_t address);
    Status (*get_receiver)(int32_t pipe, void* receiver);
    Status (*get_mode_functions)(void* functions);
};

using SensorProbe = Status (*)(int32_t pipe);

/// VENC_CHN_ATTR_S, at a constant bit rate.
struct Encoding {
    enum Payload : uint32_t { kJpeg = 26, kH264 = 96, kH265 = 265 };
    enum Control : uint32_t { kH264Constant = 1, kH265Constant = 11 };

    Payload payload = kH264;
    Size largest;
    uint32_t buffer_size = 0;
    uint32_t profile = 0;
    bool by_frame = true;
    Size size;
    bool single_core = false;
    bool queues_output = true;
    bool sends_apart = true;
    uint32_t codec_details[7]{};
    uint32_t control = 0;
    uint32_t key_interval = 0;
    uint32_t averaging_seconds = 2;
    uint32_t rate_in = 0;
    uint32_t rate_out = 0;
    uint32_t kilobits = 0;
    uint32_t variable_rate[2]{};
    uint32_t gop_mode = 0;
    int32_t key_quality_bonus = 2;
    uint32_t gop_details[2]{};
};

/// VENC_PACK_S
struct alignas(8) Pack {
    uint64_t address;
    const uint8_t* bytes;
    alignas(8) uint32_t length;
    alignas(8) uint64_t microseconds;
    bool ends_frame;
    uint32_t unit_type;
    uint32_t offset;
    uint32_t details[25];
};

/// VENC_STREAM_S
struct alignas(8) Stream {
    Pack* packs = nullptr;
    alignas(8) uint32_t pack_count = 0;
    uint32_t details[93]{};
};

/// The start of VO_PUB_ATTR_S.
struct Panel {
    static constexpr uint32_t kParallelBus = 0x10000;

    uint32_t background;
    uint32_t bus;
    uint32_t timing[2];
    uint16_t height;
    uint16_t vertical_blanking[2];
    uint16_t width;
    uint8_t rest[2024];
};

/// VO_VIDEO_LAYER_ATTR_S
struct Layer {
    Rect area;
    Size size;
    uint32_t rate;
    uint32_t format;
};

/// VO_CHN_ATTR_S
struct Window {
    uint32_t priority;
    Rect area;
};

static_assert(sizeof(VideoFrame) == 152 && offsetof(VideoFrame, kernel_pointer) == 128);
static_assert(sizeof(PoolConfig) == 44 && sizeof(CommonPools) == 708);
static_assert(sizeof(Group) == 24 && sizeof(Channel) == 92 && sizeof(Crop) == 24);
static_assert(sizeof(InputDevice) == 140 && offsetof(InputDevice, rate) == 124);
static_assert(sizeof(InputPipe) == 44 && sizeof(InputChannel) == 44 && sizeof(IspMode) == 40);
static_assert(sizeof(IspAlgorithms) == 76 && sizeof(Wiring) == 24 && sizeof(Receiver) == 192);
static_assert(sizeof(Encoding) == 112 && offsetof(Encoding, control) == 64);
static_assert(offsetof(Encoding, gop_mode) == 96 && sizeof(Stream) == 384);
static_assert(sizeof(Pack) == 144 && offsetof(Pack, offset) == 40);
static_assert(offsetof(Panel, width) == 22 && sizeof(Layer) == 32 && sizeof(Window) == 20);

} // namespace npu::board::sophgo::abi
