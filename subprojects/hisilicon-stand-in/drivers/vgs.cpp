// The scaler, with the limits of the Hi3516CV500's driver. It filters bilinearly.

#include <algorithm>
#include <map>

#include "drivers/picture.h"
#include "drivers/state.h"

namespace stand_in {

namespace {

using Task = std::pair<Picture, Picture>;

/// A Call guards them.
std::map<int32_t, std::vector<Task>> jobs;
int32_t last_job = 0;

struct Tap {
    int first;
    int second;
    int weight; ///< Of the second, in 256.
};

std::vector<Tap> taps_between(int from, int to) {
    std::vector<Tap> taps;
    for (int64_t index = 0; index < to; ++index) {
        const int64_t at = (2 * index + 1) * from * 128 / to - 128;
        const auto place = static_cast<int>(std::clamp<int64_t>(at, 0, int64_t{from - 1} * 256));
        taps.push_back({place / 256, std::min(place / 256 + 1, from - 1), place % 256});
    }
    return taps;
}

void scale_plane(const Picture& from, const Picture& to, int plane) {
    const int step = plane + 1;
    const uint8_t* source = from.plane(plane);
    uint8_t* row = to.plane(plane);
    const uint8_t mask = from.compression != 0 ? kScrambling : 0;
    const int swap = plane == 1 && (from.format == kNv12) != (to.format == kNv12) ? 1 : 0;
    const bool is_copy = from.width == to.width && from.height == to.height;
    const int error = has_fault(is_copy ? "vgs-miscopies" : "vgs-misscales") ? 40 : 0;
    const std::vector<Tap> columns = taps_between(from.width / step, to.width / step);
    for (const Tap& y : taps_between(from.rows(plane), to.rows(plane))) {
        const uint8_t* upper = source + size_t{from.strides[plane]} * y.first;
        const uint8_t* lower = source + size_t{from.strides[plane]} * y.second;
        if (from.width == to.width && y.weight + mask + swap + error == 0)
            std::copy_n(upper, to.width, row);
        else
            for (int x = 0; x < to.width; ++x) {
                const Tap& tap = columns[x >> plane];
                const int part = plane == 1 ? (x & 1) ^ swap : 0;
                const auto across = [&](const uint8_t* line) {
                    return (line[tap.first * step + part] ^ mask) * (256 - tap.weight) +
                           (line[tap.second * step + part] ^ mask) * tap.weight;
                };
                const int sum = across(upper) * (256 - y.weight) + across(lower) * y.weight;
                row[x] = ((sum + 32768) >> 16) + error;
            }
        row += to.strides[plane];
    }
}

std::string fault_in(const Picture& from, const Picture& to) {
    const auto is_far = [](int before, int after) {
        return after > 16 * before || before > (after % 4 == 0 ? 30 : 15) * after;
    };
    if (from.width < 32 || from.height < 32 || is_far(from.width, to.width) ||
        is_far(from.height, to.height))
        return "the VGS's input is too small, or its zoom too large";
    if (to.compression != 0)
        return "the VGS does not compress";
    const std::string fault = from.fault(from.compression != 0 ? 16 : 2, false);
    return fault.empty() ? to.fault(2, false) : fault;
}

} // namespace

Status vgs::begin(int32_t* job) {
    const Call call;
    if (has_fault("no-vgs-driver") || !sys::is_started())
        return status_of(kVgs, kIsNotReady);
    if (jobs.size() > 8)
        misuse("jobs of the VGS were neither ended nor cancelled");
    jobs[*job = ++last_job];
    return 0;
}

Status vgs::add_scaling(int32_t job, const void* task) {
    const Call call;
    const Picture from = Picture::of(task);
    const Picture to = Picture::of(static_cast<const char*>(task) + kFrameSize);
    if (const std::string fault = fault_in(from, to); !fault.empty())
        return refuse(kVgs, kBadParameter, fault);
    jobs.at(job).emplace_back(from, to);
    return 0;
}

Status vgs::end(int32_t job) {
    const Call call;
    for (const auto& [from, to] : jobs.at(job)) {
        if (allocation_at(to.addresses[0], 1)->is_streamers)
            misuse("a frame of the streamer's was written to");
        scale_plane(from, to, 0);
        scale_plane(from, to, 1);
    }
    jobs.erase(job);
    return 0;
}

Status vgs::cancel(int32_t job) {
    const Call call;
    return jobs.erase(job) == 1 ? 0 : refuse(kVgs, kNotPermitted, "a job was cancelled twice");
}

} // namespace stand_in
