// The requests of libsys, of the video processor and display, and of libvenc.

#include "devices/devices.h"

namespace stand_in {

namespace {

/// The size of its argument is part of a request's number.
void expect_size(const Request& request, size_t size) {
    if ((request.number >> 16 & 0x3fff) != size)
        request.unknown();
}

} // namespace

Status serve_memory(const Request& request) {
    const std::string_view caller = request.caller;
    char* given = get<char*>(request.argument, 8);
    if (caller == "CVI_SYS_GetChipId" || caller == "CVI_SYS_GetChipVersion") {
        put<uint32_t>(request.argument, 0, 0);
        return 0;
    }
    if (caller == "vb_ioctl_set_config")
        return pools::configure(get<uint32_t>(given, 8), get<uint32_t>(given, 12));
    if (caller == "vb_ioctl_init")
        return pools::join();
    if (caller == "vb_ioctl_exit")
        return pools::leave();
    if (caller == "vb_ioctl_destroy_pool")
        return pools::destroy(get<uint32_t>(request.argument, 8));
    if (caller == "vb_ioctl_release_block")
        return pools::release(get<uint64_t>(request.argument, 8));
    if (caller == "vb_ioctl_create_pool") {
        const uint32_t pool = pools::create(get<uint32_t>(given, 0), get<uint32_t>(given, 4));
        put(given, 44, pool);
        return pool == pools::kInvalid ? -1 : 0;
    }
    if (caller == "vb_ioctl_get_block") {
        const uint64_t block = pools::take(get<uint32_t>(given, 0), get<uint32_t>(given, 4));
        put(given, 8, block);
        return block == pools::kInvalid ? -1 : 0;
    }
    if (caller == "vb_ioctl_phys_to_handle") {
        const uint64_t block = pools::handle_at(get<uint64_t>(given, 16));
        put(given, 0, block);
        return block == pools::kInvalid ? -1 : 0;
    }
    if (caller != "vb_ioctl_get_blk_info")
        request.unknown();
    const pools::Block block = pools::describe(get<uint64_t>(given, 0));
    put(given, 8, block.pool);
    put(given, 16, block.address);
    put(given, 24, block.users);
    return 0;
}

Status serve_system(const Request& request) {
    switch (request.number & 0xff) {
    case 0x01:
        put(request.argument, 16, ion::allocate(get<uint32_t>(request.argument, 0)));
        return get<uint64_t>(request.argument, 16) != 0 ? 0 : -1;
    case 0x02:
        return ion::free(get<uint64_t>(request.argument, 16));
    case 0x03:
        count(Work::Invalidation);
        return 0;
    case 0x04:
        count(Work::Flush);
        return 0;
    case 0x09:
        return sys::bind(request.at(8), request.at(20), get<uint32_t>(request.argument, 0) != 0);
    default:
        break;
    }
    char* given = get<char*>(request.argument, 8);
    if (request.caller == "sys_get_sys_init")
        put<int32_t>(request.argument, 8, sys::is_started() ? 1 : 0);
    else if (request.caller == "sys_set_sys_init")
        sys::mark_started();
    else if (request.caller == "sys_set_vivpssmode")
        sys::set_online(get<uint32_t>(given, 0) != 0);
    else if (request.caller == "sys_get_vivpssmode")
        put<uint32_t>(given, 0, sys::is_online() ? 1 : 0);
    else if (request.caller != "sys_set_vpssmodeex")
        request.unknown();
    return 0;
}

Status serve_vpss(const Request& request) {
    const int group = get<int>(request.argument, 0);
    const auto channel = [&] { return get<int>(request.argument, 4); };
    const auto sized = [&](size_t size, size_t offset) {
        expect_size(request, size);
        return request.at(offset);
    };
    switch (request.number & 0xff) {
    case 0x00:
        return vpss::create_group(group, sized(28, 4));
    case 0x01:
        return vpss::destroy_group(group);
    case 0x03:
        return vpss::start_group(group);
    case 0x04:
        return vpss::stop_group(group);
    case 0x07:
        return vpss::get_group(group, sized(28, 4));
    case 0x0c:
        return vpss::send_frame(get<uint8_t>(request.argument, 0), sized(168, 8));
    case 0x20:
        return vpss::send_target(group, channel(), sized(168, 8));
    case 0x21:
        return vpss::set_channel(group, channel(), sized(100, 8));
    case 0x22:
        return vpss::get_channel(group, channel(), sized(100, 8));
    case 0x23:
        return vpss::enable_channel(group, channel());
    case 0x24:
        return vpss::disable_channel(group, channel());
    case 0x25:
        return vpss::set_crop(group, channel(), sized(32, 8));
    case 0x2b:
        return vpss::get_frame(group, channel(), sized(168, 8), get<int>(request.argument, 160));
    case 0x2c:
        return vpss::release_frame(sized(168, 8));
    case 0x31:
        return vpss::set_filter(group, channel(), get<uint32_t>(request.argument, 8));
    case 0x37:
        return vpss::attach_pool(group, channel(), get<uint32_t>(request.argument, 8));
    default:
        request.unknown();
    }
}

Status serve_encoder(const Request& request) {
    const int channel = std::stoi(request.device.substr(10));
    void* argument = request.argument;
    switch (request.number & 0xff) {
    case 0:
        return venc::create(channel, argument);
    case 1:
        return venc::destroy(channel);
    case 2:
        return venc::reset(channel);
    case 3:
        return venc::start(channel);
    case 4:
        return venc::stop(channel);
    case 5:
        return venc::get_status(channel, argument);
    case 7:
        return venc::describe(channel, argument);
    case 8:
        return venc::get_stream(channel, get<void*>(argument, 0));
    case 9:
        return venc::release_stream(channel);
    case 11:
        return venc::send(channel, get<void*>(argument, 0));
    case 13:
        return venc::request_key(channel);
    case 20:
        return venc::set_details(channel, argument, 28);
    case 21:
        return venc::get_details(channel, argument, 28);
    case 22:
        return venc::set_details(channel, argument, 32);
    case 23:
        return venc::get_details(channel, argument, 32);
    case 24:
        return venc::set_details(channel, argument, 200);
    case 25:
        return venc::get_details(channel, argument, 200);
    default:
        request.unknown();
    }
}

Status serve_output(const Request& request) {
    const std::string_view caller = request.caller;
    char* given = get<char*>(request.argument, 16);
    if (caller == "vo_sdk_get_pubattr")
        return vo::get_panel(given + 4);
    if (caller == "vo_sdk_set_videolayerattr")
        return vo::set_layer(given + 4);
    if (caller == "vo_sdk_set_displaybuflen")
        return vo::set_queue_length(get<uint32_t>(given, 4));
    if (caller == "vo_sdk_enable_videolayer" || caller == "vo_sdk_disable_videolayer")
        return vo::enable_layer(caller == "vo_sdk_enable_videolayer");
    if (caller == "vo_sdk_set_chnattr")
        return vo::set_window(given + 4);
    if (caller == "vo_sdk_enable_chn" || caller == "vo_sdk_disable_chn")
        return vo::enable_window(caller == "vo_sdk_enable_chn");
    if (caller == "vo_sdk_send_frame")
        return vo::send(given + 8);
    if (caller != "vo_sdk_enable")
        request.unknown();
    return 0;
}

} // namespace stand_in
