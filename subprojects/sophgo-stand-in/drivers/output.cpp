// The display output.

#include <fstream>
#include <utility>

#include "drivers/state.h"

namespace stand_in {

namespace {

constexpr uint32_t kIllegal = 0xc00d8003;
constexpr uint32_t kLayerIsOn = 0xc00d8046;
constexpr uint32_t kMipiPanel = 0x2000;

/// Without the rows' padding, in the folder of the state.
void save(const Picture& picture) {
    if (setting("STATE").empty())
        return;
    std::ofstream file(setting("STATE") + "/panel.nv21", std::ios::binary);
    const auto planes = picture.planes();
    for (int plane = 0; plane < 2; ++plane) {
        for (int y = 0; y < picture.height >> plane; ++y)
            file.write(reinterpret_cast<char*>(planes[plane] + y * picture.strides[plane]),
                       picture.width);
    }
}

} // namespace

Status vo::get_panel(void* attributes) {
    std::memset(attributes, 0, 1092);
    put(attributes, 4, kMipiPanel);
    put<uint16_t>(attributes, 16, has_fault("no-panel") ? 1 : 480);
    put<uint16_t>(attributes, 22, has_fault("no-panel") ? 1 : 640);
    return 0;
}

Status vo::set_layer(const void* attributes) {
    const Call call;
    if (call->output.has_layer)
        return static_cast<Status>(kLayerIsOn);
    const auto area = get<Area>(attributes, 0);
    if (std::array{area.width, area.height} != get<std::array<int, 2>>(attributes, 16))
        return call.refuse(kIllegal, "a layer that would have to scale");
    call->output = {false, false, area.width, area.height, get<uint32_t>(attributes, 28), 0};
    return 0;
}

Status vo::set_queue_length(uint32_t length) {
    return length >= 3 ? 0 : Call().refuse(kIllegal, "a display queue shorter than 3");
}

Status vo::enable_layer(bool is_on) {
    const Call call;
    if (is_on && call->output.has_layer)
        return static_cast<Status>(kLayerIsOn);
    if (call->output.has_window || call->output.has_layer == is_on)
        return call.refuse(kIllegal, "switching a layer out of turn");
    call->output.has_layer = is_on;
    return 0;
}

Status vo::set_window(const void* attributes) {
    const Call call;
    const auto area = get<Area>(attributes, 4);
    const bool fits =
        area.x + area.width <= call->output.width && area.y + area.height <= call->output.height;
    return fits && !call->output.has_window
               ? 0
               : call.refuse(kIllegal, "a window that is on or too large");
}

Status vo::enable_window(bool is_on) {
    const Call call;
    if (!call->output.has_layer)
        return call.refuse(kIllegal, "a window without a layer");
    if (call->output.shown != 0)
        let_go(std::exchange(call->output.shown, 0));
    call->output.has_window = is_on;
    return 0;
}

Status vo::send(const void* frame) {
    const Call call;
    Output& output = call->output;
    const Picture picture = Picture::of(frame);
    if (!output.has_window || picture.width != output.width || picture.height != output.height ||
        picture.format != output.format || picture.fault() ||
        pools::handle_at(picture.addresses[0]) == pools::kInvalid)
        return call.refuse(kIllegal, "a frame that is unlike the layer, or in no pool");
    hold(picture.addresses[0]);
    if (const uint64_t earlier = std::exchange(output.shown, picture.addresses[0]))
        let_go(earlier);
    ++call->counts.shown;
    save(picture);
    return 0;
}

void stop_output() {
    vo::enable_window(false);
    Call()->output = {};
}

} // namespace stand_in
