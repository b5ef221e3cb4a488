// The video output's first device, layer and channel, and HDMI.

#include <algorithm>
#include <fstream>
#include <utility>

#include "drivers/picture.h"
#include "drivers/state.h"

namespace stand_in {

namespace {

constexpr uint32_t kHdmi = 1 << 5;
constexpr uint32_t kMipi = 1 << 14;
constexpr uint32_t k1080p60 = 10;
constexpr uint32_t kOwnTiming = 47;
constexpr uint32_t kCeaCodeOf1080p60 = 16;
constexpr uint32_t kIsOnAlready = 0x42;
constexpr uint32_t kLayerIsOn = 0x46;

struct Area {
    int x;
    int y;
    int width;
    int height;
};

/// The firmware has left a MIPI panel of 480x800 on.
bool has_panel() {
    return !setting("PANEL").empty();
}

std::pair<int, int> screen_size() {
    return has_panel() ? std::pair{480, 800} : std::pair{1920, 1080};
}

void let_go(uint64_t address) {
    if (address != 0)
        --find_block(address)->drivers;
}

/// What a viewer sees, as NV21 in the frame's own colours.
void write_screen(const Picture& picture, const Area& place) {
    const auto [width, height] = screen_size();
    std::ofstream file(setting("STATE") + "/screen.nv21", std::ios::binary);
    for (int plane = 0; plane < 2; ++plane) {
        std::vector<char> bytes(width * height >> plane, static_cast<char>(plane == 0 ? 0 : 128));
        const uint8_t* row = picture.plane(plane);
        for (int y = 0; y < picture.rows(plane); ++y, row += picture.strides[plane])
            std::copy_n(row, picture.width, &bytes[((place.y >> plane) + y) * width + place.x]);
        file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    }
}

} // namespace

Status vo::get_device(void* attributes) {
    if (has_fault("no-vo-driver") || !sys::is_started())
        return status_of(kVo, kIsNotReady);
    put(attributes, 0, Call()->output.device);
    if (has_panel()) {
        put(attributes, 4, std::array{kMipi, kOwnTiming});
        put<uint16_t>(attributes, 22, screen_size().second);
        put<uint16_t>(attributes, 28, screen_size().first);
    }
    return 0;
}

Status vo::set_device(const void* attributes) {
    const Call call;
    if (has_panel() || call->output.is_device_on)
        return refuse(kVo, kIsOnAlready, "a video output was set up while it was on");
    if (get<uint32_t>(attributes, 4) != kHdmi || get<uint32_t>(attributes, 8) != k1080p60)
        misuse("the video output is known only as HDMI at 1080p60");
    std::memcpy(call->output.device.data(), attributes, call->output.device.size());
    return 0;
}

Status vo::set_device_on(bool is_on) {
    const Call call;
    Output& output = call->output;
    if (has_panel() && !is_on)
        misuse("the firmware's panel was turned off");
    if (is_on && (has_panel() || output.is_device_on))
        return status_of(kVo, kIsOnAlready);
    if (output.is_layer_on)
        return status_of(kVo, kLayerIsOn);
    if (get<uint32_t>(output.device.data(), 4) == 0)
        return refuse(kVo, 0x40, "a video output was started before it was set up");
    output.is_device_on = is_on;
    return 0;
}

Status vo::set_own_buffers(uint32_t count) {
    const Call call;
    if (call->output.is_layer_on)
        return status_of(kVo, kLayerIsOn);
    call->output.own_buffers = count;
    return 0;
}

Status vo::set_layer(const void* attributes) {
    const Call call;
    const auto [x, y, width, height] = get<Area>(attributes, 0);
    const auto [screen_width, screen_height] = screen_size();
    if (call->output.is_layer_on || (x | y | width) % 2 != 0 || height % 4 != 0 ||
        std::min(width, height) < 32 || std::min(x, y) < 0 || x + width > screen_width ||
        y + height > screen_height || get<int>(attributes, 16) != width ||
        get<int>(attributes, 20) != height || get<uint32_t>(attributes, 24) == 0 ||
        get<uint32_t>(attributes, 28) != kNv21)
        return refuse(kVo, kBadParameter, "a layer is on, or its place, rate or format is illegal");
    std::memcpy(call->output.layer.data(), attributes, call->output.layer.size());
    return 0;
}

Status vo::set_layer_on(bool is_on) {
    const Call call;
    Output& output = call->output;
    if (output.is_window_on || (is_on && !has_panel() && !output.is_device_on))
        return refuse(kVo, kNotPermitted, "a layer's channel is on, or its device is off");
    for (uint64_t& address : output.shown)
        let_go(std::exchange(address, 0));
    output.is_layer_on = is_on;
    return 0;
}

Status vo::get_colors(void* colors) {
    put(colors, 0, std::array<uint32_t, 5>{Call()->output.matrix, 50, 50, 50, 50});
    return 0;
}

Status vo::set_colors(const void* colors) {
    if (get<std::array<uint32_t, 4>>(colors, 4) != std::array<uint32_t, 4>{50, 50, 50, 50})
        misuse("a layer's brightness or contrast was changed");
    Call()->output.matrix = get<uint32_t>(colors, 0);
    return 0;
}

Status vo::set_window(const void* attributes) {
    const Call call;
    std::memcpy(call->output.window.data(), attributes, call->output.window.size());
    return 0;
}

Status vo::set_window_on(bool is_on) {
    const Call call;
    if (is_on && !call->output.is_layer_on)
        return refuse(kVo, 0x45, "a channel was started on a layer that is off");
    call->output.is_window_on = is_on;
    return 0;
}

Status vo::send(const void* frame) {
    const Call call;
    Output& output = call->output;
    const Picture picture = Picture::of(frame);
    const auto layer = get<Area>(output.layer.data(), 0);
    const auto window = get<Area>(output.window.data(), 4);
    if (const std::string fault = picture.fault(16, true); !fault.empty())
        return refuse(kVo, 0x4f, fault);
    if (!output.is_window_on || picture.format != kNv21 || output.own_buffers != 0 ||
        std::tie(picture.width, picture.height) != std::tie(layer.width, layer.height) ||
        std::tie(window.width, window.height) != std::tie(layer.width, layer.height))
        return refuse(kVo, kNotPermitted, "a frame cannot be passed on as it is");
    if (!has_panel() && output.hdmi_timing != kCeaCodeOf1080p60)
        return refuse(kVo, kNotPermitted, "HDMI is off, or has another timing");
    // A panel takes RGB, and HDMI takes BT.709.
    if (output.matrix != (has_panel() ? 3 + picture.gamut : 1 - picture.gamut))
        return refuse(kVo, kNotPermitted, "a frame would be shown in wrong colours");
    if (has_fault("slow-display") && count("offered") % 2 == 0)
        return status_of(kVo, kBusy);

    let_go(output.shown[0]);
    output.shown = {output.shown[1], picture.addresses[0]};
    ++find_block(picture.addresses[0])->drivers;
    if (!setting("STATE").empty())
        write_screen(picture, layer);
    count("shown");
    return 0;
}

Status vo::set_hdmi(uint32_t timing) {
    Call()->output.hdmi_timing = timing;
    return 0;
}

} // namespace stand_in
