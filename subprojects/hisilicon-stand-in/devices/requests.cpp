// The ioctls of the vendor's libraries, as four of its SDKs make them.

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <thread>

#include "devices/devices.h"

namespace stand_in {

namespace {

constexpr size_t kWord = sizeof(void*);

struct Request {
    Device& device;
    uint32_t code;
    char* bytes;

    uint32_t number() const { return code & 0xff; }
    uint32_t size() const { return code >> 16 & 0x3fff; }

    template <typename T>
    T& at(size_t offset) const {
        return *reinterpret_cast<T*>(bytes + offset);
    }

    Status tie() const {
        device.unit = at<uint32_t>(0);
        return 0;
    }

    [[noreturn]] void unknown() const {
        std::fprintf(stderr, "Request 0x%x to /dev/%s\n", code, device.name.c_str());
        misuse("that request is not known");
    }
};

Status serve_system(const Request& r) {
    switch (r.number()) {
    case 0x00:
        return sys::start();
    case 0x06:
        r.at<uint64_t>(0) = sys::now();
        return 0;
    case 0x0e: // The library asks after the start, and nothing here depends on the answer.
        return 0;
    case 0x14:
    case 0x15:
        sys::flush(r.at<uint64_t>(8), r.at<void*>(16), r.at<uint32_t>(0));
        return 0;
    default:
        r.unknown();
    }
}

Status serve_memory(const Request& r) {
    if (r.number() == 0x32) {
        sys::flush(r.at<uintptr_t>(0), r.at<void*>(kWord), r.at<uintptr_t>(2 * kWord));
        return 0;
    }
    auto& physical = r.at<uintptr_t>(0);
    const uintptr_t size = r.at<uintptr_t>(2 * kWord);
    switch (r.number()) {
    case 0x0a:
        physical = sys::allocate(size);
        return physical != 0 ? 0 : -1;
    case 0x15:
        r.at<void*>(4 * kWord) = sys::map(physical, size);
        return 0;
    case 0x16:
        return sys::unmap(sys::mapping_of(physical)) ? 0 : -1;
    case 0x0c:
        sys::free(physical);
        return 0;
    default:
        r.unknown();
    }
}

Status serve_pools(const Request& r) {
    const auto answer = [&](size_t offset, uint32_t value) {
        r.at<uint32_t>(offset) = value;
        return value == kInvalid ? -1 : 0;
    };
    switch (r.number()) {
    case 0x01:
        return answer(0, vb::create_pool(r.at<uint64_t>(8), r.at<uint32_t>(16)));
    case 0x02:
        return vb::destroy_pool(r.at<uint32_t>(0));
    case 0x03:
        return answer(20, vb::get_block(r.at<uint32_t>(0), r.at<uint64_t>(8)));
    case 0x04:
        return vb::release_block(r.at<uint32_t>(0));
    case 0x05:
        return answer(0, vb::block_at(r.at<uint64_t>(0)));
    case 0x06:
        r.at<uint64_t>(0) = vb::address_of(r.at<uint32_t>(0));
        return 0;
    case 0x07:
        return answer(0, vb::pool_of(r.at<uint32_t>(0)));
    case 0x08:
        return vb::start();
    case 0x0b:
        return vb::configure(r.bytes, r.size());
    default:
        r.unknown();
    }
}

Status serve_vpss(const Request& r) {
    const auto group = static_cast<int>(r.device.unit >> 16);
    const auto channel = static_cast<int>(r.device.unit & 0xffff);
    // The numbers of these differ between the SDKs.
    if (r.size() == 4)
        return r.tie();
    if (r.size() == 72 || r.size() == 40)
        return r.code >> 31 != 0 ? vpss::get_channel(group, channel, r.size() == 40, r.bytes)
                                 : vpss::set_channel(group, channel, r.size() == 40, r.bytes);
    if (r.number() == 0x0e)
        return vpss::get_frame(group, channel, r.at<void*>(kWord), r.at<int>(0));
    if (r.number() == 0x0f)
        return vpss::release_frame(r.bytes);
    r.unknown();
}

Status serve_vgs(const Request& r) {
    auto& job = r.at<int32_t>(0);
    switch (r.number()) {
    case 0x00:
        return vgs::begin(&job);
    case 0x01:
        return vgs::cancel(job);
    case 0x02:
        return vgs::end(job);
    case 0x03:
        return vgs::add_scaling(job, r.bytes + 8);
    default:
        r.unknown();
    }
}

Status serve_ive(const Request& r) {
    if (r.number() == 0x02)
        return ive::convert(&r.at<int32_t>(0), r.bytes + 8, r.bytes + 80, r.at<uint32_t>(152));
    if (r.number() == 0x2c)
        return ive::query(r.at<int32_t>(0), &r.at<uint32_t>(8));
    r.unknown();
}

/// A Hi3559AV100 has room for three buffers of a channel.
Status describe_buffer(const Request& r) {
    venc::Buffer buffer{};
    const Status status = venc::get_buffer(static_cast<int>(r.device.unit), buffer);
    const size_t tiles = r.size() == 32 ? 1 : 3;
    std::memset(r.bytes, 0, r.size());
    r.at<uint64_t>(0) = r.at<uint64_t>(8 * tiles) = buffer.address;
    r.at<uint32_t>(16 * tiles) = buffer.size;
    r.at<uint32_t>(20 * tiles) = buffer.payload;
    r.at<uint32_t>(tiles == 1 ? 24 : 72) = 1;
    // The library maps the buffer anew when this changes.
    r.at<uint32_t>(tiles == 1 ? 28 : 76) = static_cast<uint32_t>(buffer.address);
    return status;
}

Status serve_encoder(const Request& r) {
    const auto channel = static_cast<int>(r.device.unit);
    switch (r.number()) {
    case 0x00:
        return venc::create(channel, r.bytes);
    case 0x01:
        return venc::destroy(channel);
    case 0x04:
        return venc::set_started(channel, r.at<int>(0) == -1);
    case 0x05:
        return venc::set_started(channel, false);
    case 0x06:
        return venc::get_stream(channel, r.bytes + 8);
    case 0x07:
        return venc::release_stream(channel);
    case 0x09:
        return describe_buffer(r);
    case 0x0a:
        return venc::request_key(channel);
    case 0x0c:
        return r.tie();
    case 0x1b:
    case 0x1d:
    case 0x36:
        return venc::set_details(channel, r.bytes, r.size());
    case 0x1c:
    case 0x1e:
    case 0x37:
        return venc::get_details(channel, r.bytes, r.size());
    case 0x27:
        return venc::send(channel, r.bytes + (is_hi3519a() ? 48 : 8));
    case 0x3f:
        return venc::describe(channel, r.bytes);
    default:
        r.unknown();
    }
}

Status serve_output(const Request& r) {
    // The Hi3519AV100 has four requests fewer before those for a channel.
    const auto number = r.number() + (is_hi3519a() && r.number() >= 0x32 ? 4 : 0);
    switch (number) {
    case 0x00:
        return r.tie();
    case 0x02:
    case 0x03:
        return vo::set_device_on(r.number() == 0x02);
    case 0x04:
        return vo::set_device(r.bytes);
    case 0x05:
        return vo::get_device(r.bytes);
    case 0x17:
    case 0x18:
        return vo::set_layer_on(r.number() == 0x17);
    case 0x19:
        return vo::set_layer(r.bytes);
    case 0x1f:
        return vo::set_colors(r.bytes);
    case 0x20:
        return vo::get_colors(r.bytes);
    case 0x21:
        return vo::set_own_buffers(r.at<uint32_t>(0));
    case 0x36:
    case 0x37:
        return vo::set_window_on(number == 0x36);
    case 0x38:
        return vo::set_window(r.bytes);
    case 0x40:
        return vo::send(r.bytes);
    default:
        r.unknown();
    }
}

Status serve_hdmi(const Request& r) {
    constexpr uint32_t kKilohertzOf1080p60 = 148'500;
    switch (r.number()) {
    case 0x05:
        return vo::set_hdmi(r.device.unit == kKilohertzOf1080p60 ? 16 : 1);
    case 0x06:
        return vo::set_hdmi(0);
    case 0x09: // A thread of the library waits for events, and there are none.
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        return 0;
    case 0x0b:
        r.device.unit = is_hi3519a() ? r.device.unit : r.at<uint32_t>(20);
        return 0;
    case 0x10: // The Hi3519AV100 has the video's settings in a request of their own.
        r.device.unit = is_hi3519a() ? r.at<uint32_t>(4) : r.device.unit;
        return 0;
    default: // Opening, closing and the questions, whose answers may be zero.
        std::fill_n(r.bytes, r.size(), 0);
        return 0;
    }
}

/// There is no network here, so the outputs come from the files in OUTPUTS.
nnie::Values replay(const Blob* outputs, uint32_t count) {
    nnie::Values values(setting("OUTPUTS").empty() ? 0 : count);
    for (size_t index = 0; index < values.size(); ++index) {
        values[index].resize(row_count(outputs[index]) * outputs[index].width);
        std::ifstream(setting("OUTPUTS") + "/" + std::to_string(index), std::ios::binary)
            .read(reinterpret_cast<char*>(values[index].data()),
                  static_cast<std::streamsize>(sizeof(float) * values[index].size()));
    }
    return values;
}

Status serve_nnie(const Request& r) {
    switch (r.number()) {
    case 0x00: {
        const Blob* inputs = &r.at<Blob>(8);
        const Blob* outputs = &r.at<Blob>(784);
        const auto& control = r.at<Control>(1552);
        return nnie::forward(&r.at<int32_t>(0), inputs, *r.at<Model*>(776), outputs, control,
                             [&] { return replay(outputs, control.output_count); });
    }
    case 0x02:
        return nnie::query(r.at<uint32_t>(0), r.at<int32_t>(4), &r.at<uint32_t>(12),
                           r.at<uint32_t>(8) != 0);
    case 0x03:
        return nnie::add_task_buffer(r.at<Memory>(0));
    case 0x04:
        return nnie::remove_task_buffer(r.at<Memory>(0));
    default:
        r.unknown();
    }
}

} // namespace

Status serve(Device& device, uint32_t request, void* argument) {
    constexpr std::pair<const char*, Status (*)(const Request&)> kDrivers[] = {
        {"sys", serve_system}, {"mmz_userdev", serve_memory},
        {"vb", serve_pools},   {"vpss", serve_vpss},
        {"vgs", serve_vgs},    {"ive", serve_ive},
        {"vo", serve_output},  {"venc", serve_encoder},
        {"hdmi", serve_hdmi},  {"nnie", serve_nnie}};
    const auto* driver = std::find_if(std::begin(kDrivers), std::end(kDrivers),
                                      [&](const auto& each) { return each.first == device.name; });
    return driver->second({device, request, static_cast<char*>(argument)});
}

} // namespace stand_in
