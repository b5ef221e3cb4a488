// libhdmi, for a PC.

#include <utility>

#include "drivers/drivers.h"

using namespace stand_in;

namespace {

constexpr auto kBadSettings = static_cast<Status>(0xa0288002);
constexpr auto kNotOpen = static_cast<Status>(0xa0288005);

bool is_open = false;
bool is_started = false;
uint32_t timing = 0;

} // namespace

extern "C" {

Status HI_MPI_HDMI_Init() {
    return has_fault("no-hdmi-driver") ? kNotOpen : 0;
}

Status HI_MPI_HDMI_Open(int /*port*/) {
    is_open = true;
    return 0;
}

Status HI_MPI_HDMI_GetAttr(int /*port*/, void* attributes) {
    std::memset(attributes, 0, 112);
    // The Hi3519AV100's may say that 3D is on, and yet refuses that.
    put<uint32_t>(attributes, 84, 1);
    return is_open ? 0 : kNotOpen;
}

Status HI_MPI_HDMI_SetAttr(int /*port*/, const void* attributes) {
    // Like the vendor's, it checks the sound's rate and depth also without sound.
    if (get<uint32_t>(attributes, 44) == 0 || get<uint32_t>(attributes, 52) == 0 ||
        get<uint32_t>(attributes, 84) != 0)
        return kBadSettings;
    timing = get<uint32_t>(attributes, 4) == 1 && get<uint32_t>(attributes, 8) == 0 ? 16 : 1;
    return 0;
}

Status HI_MPI_HDMI_Start(int /*port*/) {
    is_started = is_open;
    return is_open ? vo::set_hdmi(timing) : kNotOpen;
}

Status HI_MPI_HDMI_Stop(int /*port*/) {
    // Like the vendor's, it stops only what this process has started.
    return std::exchange(is_started, false) ? vo::set_hdmi(0) : kNotOpen;
}

Status HI_MPI_HDMI_Close(int /*port*/) {
    is_open = false;
    return 0;
}

Status HI_MPI_HDMI_DeInit() {
    return 0;
}

} // extern "C"
