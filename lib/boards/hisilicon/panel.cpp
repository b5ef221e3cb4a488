#include "boards/hisilicon/panel.h"

#include <algorithm>

#include "boards/hisilicon/sdk.h"
#include "npu/error.h"

namespace npu::board::hisilicon {

namespace {

constexpr uint8_t kIsOnAlready = 0x42;
constexpr int kNoHdmi = -1;

struct Timing {
    uint8_t number; ///< VO_INTF_SYNC_E
    int8_t hdmi;    ///< HI_HDMI_VIDEO_FMT_E
    uint16_t width;
    uint16_t height;
    uint8_t rate;
};

/// The progressive ones.
constexpr Timing kTimings[] = {
    {2, 4, 1920, 1080, 24},      {3, 3, 1920, 1080, 25},       {4, 2, 1920, 1080, 30},
    {5, 8, 1280, 720, 50},       {6, 7, 1280, 720, 60},        {9, 1, 1920, 1080, 50},
    {10, 0, 1920, 1080, 60},     {11, 9, 720, 576, 50},        {12, 10, 720, 480, 60},
    {13, 20, 800, 600, 60},      {14, 21, 1024, 768, 60},      {15, 24, 1280, 1024, 60},
    {16, 25, 1366, 768, 60},     {17, 26, 1440, 900, 60},      {18, 23, 1280, 800, 60},
    {19, 29, 1600, 1200, 60},    {20, 30, 1680, 1050, 60},     {21, 32, 1920, 1200, 60},
    {22, 19, 640, 480, 60},      {26, 34, 2560, 1440, 30},     {27, 35, 2560, 1440, 60},
    {31, 40, 3840, 2160, 30},    {33, 42, 3840, 2160, 60},     {39, kNoHdmi, 320, 240, 60},
    {40, kNoHdmi, 320, 240, 50}, {41, kNoHdmi, 240, 320, 50},  {42, kNoHdmi, 240, 320, 60},
    {43, kNoHdmi, 800, 600, 50}, {44, kNoHdmi, 720, 1280, 60}, {45, kNoHdmi, 1080, 1920, 60},
};

struct Device {
    const SharedLibrary& mpi = media().mpi;

    Status (*get)(int32_t, abi::Panel*) = mpi.bind("HI_MPI_VO_GetPubAttr");
    Status (*set)(int32_t, const abi::Panel*) = mpi.bind("HI_MPI_VO_SetPubAttr");
    Status (*enable)(int32_t) = mpi.bind("HI_MPI_VO_Enable");
    Status (*disable)(int32_t) = mpi.bind("HI_MPI_VO_Disable");
};

struct Hdmi {
    SharedLibrary hdmi = nnie::open_library("libhdmi.so");

    Status (*init)() = hdmi.bind("HI_MPI_HDMI_Init");
    Status (*open)(int32_t) = hdmi.bind("HI_MPI_HDMI_Open");
    Status (*get)(int32_t, abi::HdmiSignal*) = hdmi.bind("HI_MPI_HDMI_GetAttr");
    Status (*set)(int32_t, const abi::HdmiSignal*) = hdmi.bind("HI_MPI_HDMI_SetAttr");
    Status (*start)(int32_t) = hdmi.bind("HI_MPI_HDMI_Start");
    Status (*stop)(int32_t) = hdmi.bind("HI_MPI_HDMI_Stop");
    Status (*close)(int32_t) = hdmi.bind("HI_MPI_HDMI_Close");
    Status (*deinit)() = hdmi.bind("HI_MPI_HDMI_DeInit");
};

Timing timing_of(const abi::Panel& panel) {
    if (panel.timing == abi::Panel::kOwnTiming)
        return {abi::Panel::kOwnTiming, kNoHdmi, panel.width, panel.height, 60};
    for (const Timing& timing : kTimings) {
        if (timing.number == panel.timing)
            return timing;
    }
    throw Error(Error::Kind::Settings, "The firmware has given the video output timing ",
                panel.timing, ", which npuvosink lacks. Choose a common progressive one.");
}

const Hdmi& open_hdmi() {
    try {
        const Hdmi& hdmi = opened<Hdmi>();
        constexpr char kAdvice[] = "Load the SDK's hdmi kernel module.";
        check(hdmi.init(), "open /dev/hdmi", kAdvice);
        check(hdmi.open(0), "open its HDMI output", kAdvice);
        return hdmi;
    } catch (const Error& error) {
        throw Error(Error::Kind::NotFound, "The firmware has set up no panel, and HDMI is not ",
                    "available. ", error.what(), " A camera without a display can use npuh264enc.");
    }
}

void start_hdmi(int timing) {
    const Hdmi& hdmi = open_hdmi();
    abi::HdmiSignal signal{};
    check(hdmi.get(0, &signal), "read its HDMI settings");
    signal.is_hdmi = signal.has_video = signal.describes_video = 1;
    signal.timing = timing;
    signal.format_out = abi::HdmiSignal::kYuv444;
    signal.range_out = signal.deep_color = signal.has_wide_gamut = signal.has_audio = 0;
    std::fill(std::begin(signal.other_options), std::end(signal.other_options), 0);
    // The library checks these also without sound.
    signal.sample_rate = 48000;
    signal.sample_bits = 16;
    signal.mode_without_edid = abi::HdmiSignal::kForceHdmi;
    check(hdmi.set(0, &signal), "set up its HDMI output");
    check(hdmi.start(0), "start its HDMI output");
}

} // namespace

Panel::Panel() {
    const Device& device = opened<Device>();
    abi::Panel panel;
    check_driver(device.get(0, &panel), "vo", "open its video output");
    const bool is_unset = panel.interfaces == 0;
    if (is_unset)
        panel = {0, abi::Panel::kHdmi, abi::Panel::k1080p60};
    const Timing timing = timing_of(panel);
    size_ = {timing.width, timing.height};
    rate_ = timing.rate;
    takes_rgb_ = (panel.interfaces & abi::Panel::kRgbInterfaces) != 0;

    if (is_unset)
        check_driver(device.set(0, &panel), "vo", "set up its video output");
    const Status status = device.enable(0);
    if (static_cast<uint8_t>(status) == kIsOnAlready)
        return;
    check_driver(status, "vo", "start its video output");
    started_.kind = Possession::Kind::Panel;
    try {
        if ((panel.interfaces & abi::Panel::kHdmi) != 0 && timing.hdmi != kNoHdmi) {
            start_hdmi(timing.hdmi);
            started_.facts[0] = 1;
        }
        note_ = Note(started_);
    } catch (const Error&) {
        stop_left_panel(started_);
        throw;
    }
}

Panel::~Panel() {
    if (started_.kind == Possession::Kind::Panel)
        stop_left_panel(started_);
}

void stop_left_panel(const Possession& panel) {
    // The driver refuses while another program has a layer on it.
    if (opened<Device>().disable(0) != 0 || panel.facts[0] == 0)
        return;
    const Hdmi& hdmi = open_hdmi();
    // The library stops only what it has started in this process.
    hdmi.start(0);
    hdmi.stop(0);
    hdmi.close(0);
    hdmi.deinit();
}

} // namespace npu::board::hisilicon
