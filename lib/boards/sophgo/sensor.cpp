#include "boards/sophgo/sensor.h"

#include <pthread.h>

#include "base/dynamic_links.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "boards/sophgo/frames.h"
#include "boards/sophgo/ion_watch.h"

namespace npu::board::sophgo {

namespace {

using namespace std::chrono_literals;

/// The driver queues two, and the VPSS reads one.
constexpr int kBlocks = 3;
constexpr uint32_t kIspStateBytes = 512 * 1024;
constexpr int kIspPriority = 80;
/// The ISP's loop misses a stop that comes before it has begun.
constexpr auto kIspStartTime = 200ms;

struct Input {
    Input() { watch_ion_of(vi); }

    SharedLibrary system = media().system;
    SharedLibrary vi = open_library({"libvi.so", "libvpu.so"});

    Status (*start_system)() = system.bind("CVI_SYS_Init");
    Status (*set_online_modes)(const Record*) = system.bind("CVI_SYS_SetVIVPSSMode");
    Status (*get_online_modes)(Record*) = system.bind("CVI_SYS_GetVIVPSSMode");
    Status (*set_vpss_mode)(const Record*) = system.bind("CVI_SYS_SetVPSSModeEx");
    Status (*open)() = system.bind("CVI_SYS_VI_Open");
    Status (*close)() = system.bind("CVI_SYS_VI_Close");

    Status (*set_device)(int32_t, const abi::InputDevice*) = vi.bind("CVI_VI_SetDevAttr");
    Status (*enable_device)(int32_t) = vi.bind("CVI_VI_EnableDev");
    Status (*disable_device)(int32_t) = vi.bind("CVI_VI_DisableDev");
    Status (*create_pipe)(int32_t, const abi::InputPipe*) = vi.bind("CVI_VI_CreatePipe");
    Status (*get_pipe)(int32_t, Record*) = vi.bind("CVI_VI_GetPipeAttr");
    Status (*start_pipe)(int32_t) = vi.bind("CVI_VI_StartPipe");
    Status (*destroy_pipe)(int32_t) = vi.bind("CVI_VI_DestroyPipe");
    Status (*set_channel)(int32_t, int32_t, abi::InputChannel*) = vi.bind("CVI_VI_SetChnAttr");
    Status (*attach_pool)(int32_t, int32_t, abi::PoolId) = vi.bind("CVI_VI_AttachVbPool");
    Status (*set_flipper)(int32_t, int32_t, void*) = vi.bind("CVI_VI_RegChnFlipMirrorCallBack");
    Status (*enable_channel)(int32_t, int32_t) = vi.bind("CVI_VI_EnableChn");
    Status (*disable_channel)(int32_t, int32_t) = vi.bind("CVI_VI_DisableChn");
};

SharedLibrary open_isp() {
    // The ISP and its tuning refer to these, which not every SDK has.
    for (const char* name :
         {"libvo.so", "librgn.so", "libgdc.so", "libaf.so", "libcvi_bin_isp.so"}) {
        try {
            open_library({name});
        } catch (const MissingLibrary&) {
        }
    }
    open_library({"libisp_algo.so"});
    return open_library({"libisp.so"});
}

struct Isp {
    Isp() { watch_ion_of(isp); }

    SharedLibrary isp = open_isp();
    SharedLibrary ae = open_library({"libae.so"});
    SharedLibrary awb = open_library({"libawb.so"});
    SharedLibrary tuning = open_library({"libcvi_bin.so"});

    Status (*reset_sensor)(int32_t, uint32_t is_on) = isp.bind("CVI_MIPI_SetSensorReset");
    Status (*reset_receiver)(int32_t, uint32_t is_on) = isp.bind("CVI_MIPI_SetMipiReset");
    Status (*set_receiver)(int32_t, const Record*) = isp.bind("CVI_MIPI_SetMipiAttr");
    Status (*set_clock)(int32_t, uint32_t is_on) = isp.bind("CVI_MIPI_SetSensorClock");

    Status (*add_exposure)(int32_t, abi::Algorithm*) = ae.bind("CVI_AE_Register");
    Status (*drop_exposure)(int32_t, abi::Algorithm*) = ae.bind("CVI_AE_UnRegister");
    Status (*add_white_balance)(int32_t, abi::Algorithm*) = awb.bind("CVI_AWB_Register");
    Status (*drop_white_balance)(int32_t, abi::Algorithm*) = awb.bind("CVI_AWB_UnRegister");
    Status (*choose)(int32_t, const abi::IspAlgorithms*) = isp.bind("CVI_ISP_SetBindAttr");
    Status (*allocate)(int32_t) = isp.bind("CVI_ISP_MemInit");
    Status (*set_mode)(int32_t, const abi::IspMode*) = isp.bind("CVI_ISP_SetPubAttr");
    Status (*init)(int32_t) = isp.bind("CVI_ISP_Init");
    Status (*run)(int32_t) = isp.bind("CVI_ISP_Run");
    Status (*exit)(int32_t) = isp.bind("CVI_ISP_Exit");
    Status (*deallocate)(int32_t) = isp.bind("isp_mgr_buf_uninit");
    Status (*get_tuning_path)(char*) = tuning.bind("CVI_BIN_GetBinName");
    Status (*import_tuning)(uint8_t*, uint32_t size) = tuning.bind("CVI_BIN_ImportBinData");
};

const Input& input() {
    return opened<Input>();
}

const Isp& isp() {
    return opened<Isp>();
}

/// Under the LedgerLock.
bool runs_here = false;

void load_tuning(const CameraSettings& settings) {
    char path[256]{};
    isp().get_tuning_path(path);
    const char* const consequence = " The picture's colours and noise will be poor. Copy there the "
                                    "tuning file of the board's image that fits your sensor.";
    if (!file_exists(path))
        return settings.warn(concat("There is no ", path, ".", consequence));
    std::string bytes(MappedFile(path, "tuning file", kMaxTextFileSize).bytes());
    if (isp().import_tuning(reinterpret_cast<uint8_t*>(bytes.data()), bytes.size()) != 0)
        settings.warn(concat("The ISP refuses all or part of ", path, ".", consequence));
}

} // namespace

bool Sensor::is_in_use() {
    const LedgerLock lock;
    if (runs_here)
        return true;
    if (input().open() != 0)
        return false;
    Record pipe;
    const bool exists =
        input().get_pipe(0, &pipe) == 0 && pipe.as<abi::InputPipe>().size.width != 0;
    // The driver stops a dead program's capture only when no one has the device open.
    input().close();
    return exists;
}

Sensor::Sensor(const CameraSettings& settings, const LedgerLock& /*lock*/)
    : config_(SensorConfig::read(settings)) {
    NPU_LOG(Info, "Starting the sensor ", config_.name, " of ", config_.path, ".");
    load_driver();
    pool_.emplace(block_size_of({PixelFormat::NV21, config_.model.size}), kBlocks, "the sensor");
    note_ = Note({Possession::Kind::Sensor, {}});
    runs_here = true;
    try {
        start_system();
        set_up_driver();
        start_receiver();
        start_isp(settings);
        start_channel();
    } catch (const std::exception&) {
        stop();
        throw;
    }
}

Sensor::~Sensor() {
    stop();
}

void Sensor::load_driver() {
    input();
    isp();
    const std::string& symbol = config_.model.symbol;
    const std::string model = lower_case(symbol.substr(5, symbol.size() - 9));
    const std::vector<std::string> names{"libsns_full.so", concat("libsns_", model, ".so"),
                                         "libsophgo-middleware.so"};
    for (const std::string& name : names) {
        try {
            const SharedLibrary library = open_library({name});
            const size_t members = DynamicLinks(library).size_of(symbol) / sizeof(void*);
            if (members == 0)
                continue;
            constexpr size_t kKnown = sizeof(abi::SensorDriver) / sizeof(void*);
            if (members != kKnown + 2 && members != kKnown + 3)
                throw Error(Error::Kind::Settings, symbol, " in ", name, " has ", members,
                            " members, unlike that of Milk-V's first and second SDK. Use an image ",
                            "with one of those, or let its own program run the sensor.");
            driver_ = static_cast<const abi::SensorDriver*>(library.find(symbol.c_str()));
            probe_ = reinterpret_cast<const abi::SensorProbe*>(driver_)[members - 1];
            return;
        } catch (const MissingLibrary&) {
        }
    }
    throw Error(Error::Kind::Settings, "The board's image has no driver for the sensor ",
                config_.name, " of ", config_.path, ": ", symbol, " is not in ",
                join(names, " or "),
                ". Correct the name, or use an image that supports this sensor.");
}

void Sensor::start_system() {
    // Never undone: CVI_SYS_Exit would close the devices under other pipelines' feet.
    static bool is_started = false;
    undo_.emplace_back([] { input().close(); });
    if ((!is_started && input().start_system() != 0) || input().open() != 0)
        throw Error(Error::Kind::NotFound, "Cannot open /dev/cvi-sys and /dev/cvi-vi. Load the ",
                    "SDK's kernel modules, and run as root.");
    is_started = true;

    // An earlier program may have left the ISP feeding the VPSS directly.
    Record modes;
    if (input().get_online_modes(&modes) == 0 && modes.as<uint32_t>() != 0) {
        const Record through_memory;
        check(input().set_online_modes(&through_memory), "let frames pass through memory");
        check(input().set_vpss_mode(&through_memory), "let the VPSS read memory");
    }
}

void Sensor::set_up_driver() {
    // The driver's first calls allocate the ISP's state, and crash if that fails.
    check(ion_has_room(kIspStateBytes) ? 0 : -1, "allocate the ISP's memory", kMemoryAdvice);
    check(isp().allocate(0), "allocate the ISP's memory", kMemoryAdvice);
    undo_.emplace_back([this] {
        if (!has_isp_)
            isp().deallocate(0);
    });

    Record defaults;
    abi::IspAlgorithms names;
    if (driver_->set_wiring)
        check(driver_->set_wiring(&config_.wiring), "take the sensor's lanes");
    if (driver_->set_start_values)
        check(driver_->set_start_values(0, &defaults), "set the sensor's start values");
    check(driver_->set_bus(0, static_cast<int8_t>(config_.bus)), "take the sensor's bus");
    for (size_t index = 0; driver_->set_address && index < config_.addresses.size(); ++index)
        driver_->set_address(config_.addresses[index]);
    check(driver_->enrol(0, &names.exposure, &names.white_balance), "register the sensor");
    undo_.emplace_back([this] {
        abi::IspAlgorithms same;
        driver_->withdraw(0, &same.exposure, &same.white_balance);
    });

    const SensorModel& model = config_.model;
    Record record;
    driver_->get_mode_functions(&record);
    const auto functions = record.as<abi::SensorModeFunctions>();
    abi::SensorMode mode{static_cast<uint16_t>(model.size.width),
                         static_cast<uint16_t>(model.size.height), static_cast<float>(model.rate),
                         0};
    if (functions.set_mode(0, &mode) != 0 ||
        (functions.set_wdr_mode && functions.set_wdr_mode(0, 0) != 0))
        throw Error(Error::Kind::Settings, "The driver of ", config_.name, " has no mode of ",
                    model.size, " at ", model.rate, " frames a second. Correct ", config_.path,
                    " or the sensor property.");
}

void Sensor::start_receiver() {
    const SensorModel& model = config_.model;
    abi::InputDevice device;
    device.size = model.size;
    device.wdr_lines = model.size.height;
    device.bayer_order = model.bayer_order;
    device.rate = model.rate;
    // As the vendor's samples have it.
    device.has_no_slice_buffer = model.symbol == "stSnsGc4653_Obj";
    check(input().set_device(0, &device), "set up its video input");
    check(input().enable_device(0), "enable its video input");
    undo_.emplace_back([] { input().disable_device(0); });

    Record receiver = marked_record();
    check(driver_->get_receiver(0, &receiver), "learn the sensor's MIPI settings");
    expect_size(receiver, sizeof(abi::Receiver), "SNS_COMBO_DEV_ATTR_S");
    const auto number = static_cast<int32_t>(receiver.as<abi::Receiver>().number);
    const std::string advice = concat("Check lane_id and mipi_dev in ", config_.path, ".");
    check(isp().reset_sensor(number, 1), "reset the sensor", advice.c_str());
    check(isp().reset_receiver(number, 1), "reset its MIPI receiver", advice.c_str());
    check(isp().set_receiver(0, &receiver), "set up its MIPI receiver", advice.c_str());
    check(isp().set_clock(number, 1), "start the sensor's clock", advice.c_str());
    std::this_thread::sleep_for(20us);
    check(isp().reset_sensor(number, 0), "wake the sensor", advice.c_str());
    if (probe_ && probe_(0) != 0)
        throw Error(Error::Kind::NotFound, "No ", config_.name, " answers on I2C bus ", config_.bus,
                    ". Check the camera's cable, and name and bus_id in ", config_.path, ".");

    abi::InputPipe pipe;
    pipe.size = model.size;
    check(input().create_pipe(0, &pipe), "create the sensor's pipe");
    undo_.emplace_back([] { input().destroy_pipe(0); });
    check(input().start_pipe(0), "start the sensor's pipe");
}

void Sensor::start_isp(const CameraSettings& settings) {
    abi::IspAlgorithms names;
    check(isp().add_exposure(0, &names.exposure), "start automatic exposure");
    undo_.emplace_back([names]() mutable { isp().drop_exposure(0, &names.exposure); });
    check(isp().add_white_balance(0, &names.white_balance), "start automatic white balance");
    undo_.emplace_back([names]() mutable { isp().drop_white_balance(0, &names.white_balance); });
    check(isp().choose(0, &names), "choose the ISP's algorithms");

    const SensorModel& model = config_.model;
    const abi::IspMode mode{{0, 0, model.size.width, model.size.height},
                            model.size,
                            static_cast<float>(model.rate),
                            model.bayer_order};
    check(isp().set_mode(0, &mode), "set the ISP's mode");
    check(isp().init(0), "start its ISP");
    has_isp_ = true;
    load_tuning(settings);

    isp_started_ = std::chrono::steady_clock::now();
    isp_thread_ = std::thread([] { isp().run(0); });
    // It must set the exposure between two frames. Without the right to this, it usually still
    // does.
    sched_param urgency{};
    urgency.sched_priority = kIspPriority;
    pthread_setschedparam(isp_thread_.native_handle(), SCHED_RR, &urgency);
}

void Sensor::start_channel() {
    abi::InputChannel channel;
    channel.size = config_.model.size;
    channel.mirror = config_.mirror;
    channel.flip = config_.flip;
    check(input().set_channel(0, 0, &channel), "set up the sensor's channel");
    check(input().attach_pool(0, 0, pool_->id()), "give the sensor its pool");
    if (driver_->flip)
        input().set_flipper(0, 0, driver_->flip);
    check(input().enable_channel(0, 0), "start capturing", kMemoryAdvice);
    undo_.emplace_back([] { input().disable_channel(0, 0); });
}

void Sensor::stop() {
    const LedgerLock lock;
    if (has_isp_) {
        std::this_thread::sleep_until(isp_started_ + kIspStartTime);
        isp().exit(0);
    }
    if (isp_thread_.joinable())
        isp_thread_.join();
    for (; !undo_.empty(); undo_.pop_back())
        undo_.back()();
    free_watched_ion();
    runs_here = false;
}

} // namespace npu::board::sophgo
