// libsns_full, with a sensor of each SDK, and one of an SDK yet to come.

#include <array>

#include "drivers/drivers.h"

using namespace stand_in;

extern "C" Status CVI_ISP_MemInit(int pipe);

namespace {

constexpr int kWiredBus = 2;
int bus = -1;

Status accept() {
    return 0;
}

Status set_bus(int /*pipe*/, uint8_t number) {
    bus = number;
    return 0;
}

Status get_receiver(int /*pipe*/, void* receiver) {
    std::memset(receiver, 0, 192);
    return 0;
}

Status set_mode(int /*pipe*/, const void* mode) {
    return get<float>(mode, 4) <= 30 ? 0 : -1;
}

Status get_mode_functions(void* functions) {
    std::memset(functions, 0, 8 * sizeof(void*));
    put(functions, 3 * sizeof(void*), &set_mode);
    return 0;
}

Status probe(int /*pipe*/) {
    return bus == kWiredBus ? 0 : -1;
}

template <size_t N>
std::array<void*, N> driver() {
    std::array<void*, N> members{};
    members[0] = reinterpret_cast<void*>(CVI_ISP_MemInit);
    members[1] = members[9] = reinterpret_cast<void*>(accept);
    members[2] = reinterpret_cast<void*>(set_bus);
    members[11] = reinterpret_cast<void*>(get_receiver);
    members[12] = reinterpret_cast<void*>(get_mode_functions);
    members[N - 1] = reinterpret_cast<void*>(probe);
    return members;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
auto stSnsGc2083_Obj = driver<16>();
auto stSnsGc4653_Obj = driver<15>();
auto stSnsImx335_Obj = driver<18>();
// NOLINTEND(readability-identifier-naming)
