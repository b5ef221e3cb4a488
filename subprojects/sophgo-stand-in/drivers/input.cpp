// The system's bindings and modes, and the video input.

#include <utility>

#include "drivers/state.h"

namespace stand_in {

namespace {

constexpr uint32_t kIllegal = 0xc00e8003;
constexpr uint32_t kVideoInput = 14;
constexpr uint32_t kVpss = 6;
constexpr uint32_t kMipi = 5;

bool has_size(const Input& input, const void* attributes, size_t offset) {
    return get<int>(attributes, offset) == input.width &&
           get<int>(attributes, offset + 4) == input.height;
}

} // namespace

bool sys::mark_started() {
    return std::exchange(Call()->system_is_started, true);
}

bool sys::is_started() {
    return Call()->system_is_started;
}

Status sys::bind(const void* from, const void* to, bool is_on) {
    const Call call;
    const auto group = get<uint32_t>(to, 4);
    if (get<std::array<uint32_t, 3>>(from, 0) != std::array{kVideoInput, 0U, 0U} ||
        get<uint32_t>(to, 0) != kVpss || group >= call->groups.size())
        return call.refuse(-1, "a binding of other things than the sensor and a group");
    if (std::exchange(call->groups[group].is_bound, is_on) && is_on)
        return call.refuse(-1, "a binding that exists");
    return 0;
}

bool sys::is_online() {
    return Call()->is_online;
}

void sys::set_online(bool is_on) {
    Call()->is_online = is_on;
}

Status vi::set_device(const void* attributes) {
    const Call call;
    if (call->input.has_pipe)
        misuse("the state of a running camera was wiped");
    if (get<uint32_t>(attributes, 0) != kMipi || get<uint32_t>(attributes, 92) != 1)
        return call.refuse(kIllegal, "an input that is not raw MIPI");
    call->input = {};
    call->input.width = get<int>(attributes, 96);
    call->input.height = get<int>(attributes, 100);
    call->input.rate = get<int>(attributes, 124);
    call->input.pool = pools::kInvalid;
    return 0;
}

Status vi::enable_device() {
    const Call call;
    call->input.is_enabled = call->input.width > 0 && call->input.rate > 0;
    return call->input.is_enabled ? 0 : call.refuse(kIllegal, "an input without a mode");
}

Status vi::set_receiver() {
    Call()->input.has_receiver = true;
    return 0;
}

Status vi::create_pipe(const void* attributes) {
    const Call call;
    if (!call->input.is_enabled || call->input.has_pipe || !has_size(call->input, attributes, 8))
        return call.refuse(kIllegal, "a pipe that exists, or does not fit the input");
    call->input.has_pipe = true;
    return 0;
}

void vi::get_pipe(void* attributes) {
    const Call call;
    std::memset(attributes, 0, 44);
    if (call->input.has_pipe)
        put(attributes, 8, std::array{call->input.width, call->input.height});
}

void vi::destroy_pipe() {
    Call()->input.has_pipe = false;
}

Status vi::set_channel(const void* attributes) {
    const Call call;
    if (!has_size(call->input, attributes, 0) || get<uint32_t>(attributes, 8) != kNv21)
        return call.refuse(kIllegal, "a channel that does not fit the input");
    call->input.has_channel = true;
    call->input.pool = pools::kInvalid;
    return 0;
}

Status vi::attach_pool(uint32_t pool) {
    Call()->input.pool = pool;
    return 0;
}

uint32_t vi::working_memory() {
    const Call call;
    // A guess of the right order; the driver adds up its noise reduction's and statistics' buffers.
    return 3 * call->input.width * call->input.height;
}

Status vi::enable_channel() {
    const Call call;
    Input& input = call->input;
    if (!input.has_pipe || !input.has_channel || !input.has_receiver || input.queued[0] != 0)
        return call.refuse(kIllegal, "capturing before all is set up");
    for (uint64_t& address : input.queued) {
        const uint64_t block =
            pools::take(input.pool, Picture::at(0, input.width, input.height, kNv21).size());
        if (block == pools::kInvalid) {
            stop_capture();
            return call.refuse(kIllegal, "capturing without blocks");
        }
        address = pools::describe(block).address;
    }
    return 0;
}

Status vi::disable_channel() {
    stop_capture();
    return 0;
}

void stop_capture() {
    const Call call;
    for (uint64_t& address : call->input.queued) {
        if (address != 0)
            let_go(std::exchange(address, 0));
    }
}

void run_camera_program() {
    const Call call;
    constexpr int kWidth = 1280;
    constexpr int kHeight = 720;
    const int number = std::stoi(setting("PROGRAM"));
    call->has_program = call->system_is_started = true;
    pools::configure(Picture::at(0, kWidth, kHeight, kNv21).size(), 8);
    pools::join();
    call->input = {kWidth, kHeight, 30, true, true, true, true, pools::kInvalid, {}};
    vi::enable_channel();

    std::array<char, 92> attributes{};
    put(attributes.data(), 0, std::array<int, 3>{kWidth, kHeight, kNv21});
    vpss::create_group(number, attributes.data());
    put(attributes.data(), 8, std::array<int, 2>{0, kNv21});
    vpss::set_channel(number, 0, attributes.data());
    vpss::enable_channel(number, 0);
    vpss::start_group(number);
    call->groups[number].is_bound = true;
    call->is_online = has_fault("online");
}

} // namespace stand_in
