#include "boards/sophgo/group.h"

#include <utility>

#include "boards/sophgo/frames.h"

namespace npu::board::sophgo {

namespace {

constexpr int kChannels = 4;
constexpr int kDevices = 2;
constexpr uint32_t kBilinear = 1;
constexpr int kPatienceMs = 1000;
constexpr abi::Port kSensorPort{abi::Port::kVideoInput, 0, 0};

/// The driver ignores a group's rate, which can therefore say whose it is.
abi::Rate mark_of(uint32_t owner) {
    const auto mark = static_cast<int32_t>(1'000'000 + owner % 1'000'000);
    return {mark, mark};
}

void take_down(int number) {
    const abi::Port port{abi::Port::kVpss, number, 0};
    media().unbind(&kSensorPort, &port);
    media().stop_group(number);
    Record channel;
    // Destroying the group alone would leak the blocks that its channels have queued.
    for (int index = 0; index < kChannels && media().get_channel(number, index, &channel) == 0;
         ++index)
        media().disable_channel(number, index);
    media().destroy_group(number);
}

} // namespace

// Channel 1 takes a 4-megapixel sensor's rows whole. Channel 0 is the one that every device has.
Group::Group(Source source, abi::Format format, const Size& size, const abi::Channel& channel,
             abi::PoolId pool)
    : channel_(source == Source::Sensor ? 1 : 0) {
    const LedgerLock lock;
    abi::Group group{size, format, mark_of(own_number()), 0};
    try {
        // Another program may have split the VPSS, and tied one device to the sensor.
        Status status = -1;
        for (int device = kDevices - 1; status != 0 && device >= 0; --device) {
            destroy();
            group.device = device;
            create(group);
            status = media().start_group(number_);
        }
        check(status, "scale frames from memory",
              "Another program has tied its VPSS to the sensor, and would have to use dual mode.");

        Record record = marked_record();
        check(media().get_channel(number_, channel_, &record), "read a VPSS channel");
        expect_size(record, sizeof(abi::Channel), "VPSS_CHN_ATTR_S");
        set_channel(channel);
        if (pool != abi::kInvalid)
            check(media().attach_pool(number_, channel_, pool), "give a VPSS channel its pool");
        else
            check(media().set_filter(number_, channel_, kBilinear), "choose the scaler's filter");
        check(media().enable_channel(number_, channel_), "enable a VPSS channel");
        const abi::Port port{abi::Port::kVpss, number_, 0};
        if (source == Source::Sensor)
            check(media().bind(&kSensorPort, &port), "bind the sensor to the VPSS");
    } catch (const Error&) {
        destroy();
        throw;
    }
}

Group::~Group() {
    destroy();
}

void Group::create(abi::Group group) {
    // From the top, since other programs take low numbers without asking.
    for (int number = abi::kGroups - 1; number >= 0; --number) {
        Record record;
        if (media().get_group(number, &record) == 0)
            continue;
        note_ = Note({Possession::Kind::Group, {static_cast<uint64_t>(number)}});
        check(media().create_group(number, &group), "create a VPSS group");
        number_ = number;
        return;
    }
    throw Error(Error::Kind::Runtime, "All ", abi::kGroups,
                " VPSS groups are in use. Stop another ",
                "pipeline or program; /proc/cvitek/vpss lists the groups.");
}

void Group::destroy() {
    if (number_ >= 0)
        take_down(std::exchange(number_, -1));
    note_.strike();
}

void Group::set_channel(const abi::Channel& channel) const {
    check(media().set_channel(number_, channel_, &channel), "set up a VPSS channel");
}

void Group::set_crop(const Rect& area) const {
    abi::Crop crop;
    crop.is_on = true;
    crop.area = area;
    check(media().set_crop(number_, channel_, &crop), "crop a frame");
}

abi::VideoFrame Group::process(const FrameLayout& frame) const {
    const abi::VideoFrame source = record_of(frame);
    check(media().send_frame(number_, &source, kPatienceMs), "send a frame to the VPSS");
    Record result;
    check(media().get_frame(number_, channel_, &result, kPatienceMs), "scale a frame in time");
    return result.as<abi::VideoFrame>();
}

void Group::release(abi::VideoFrame result) const {
    // The driver would follow it, if it no longer knew the address.
    result.kernel_pointer = 0;
    media().release_frame(number_, channel_, &result);
}

void destroy_left_group(int number, uint32_t owner) {
    Record record;
    if (media().get_group(number, &record) == 0 &&
        record.as<abi::Group>().rate.in == mark_of(owner).in)
        take_down(number);
}

} // namespace npu::board::sophgo
