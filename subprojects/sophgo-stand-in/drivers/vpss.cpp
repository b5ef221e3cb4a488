// The video processor.

#include <algorithm>
#include <thread>
#include <utility>

#include "drivers/state.h"

namespace stand_in {

namespace {

constexpr uint32_t kBadGroup = 0xc0068001;
constexpr uint32_t kIllegal = 0xc0068003;
constexpr uint32_t kExists = 0xc0068004;
constexpr uint32_t kAbsent = 0xc0068005;
constexpr uint32_t kEmpty = 0xc006800e;
constexpr uint32_t kNotReady = 0xc0068010;
constexpr uint32_t kBusy = 0xc0068012;
constexpr int kMostZoom = 32;
constexpr int kOnlineGroups = 5;
constexpr std::array kWidestRows{1920, 2880, 1920, 1280};
/// From the sensor to the channel.
constexpr uint64_t kDelayUs = 30'000;

/// Asking about what is not there is no misuse, so it is not counted.
template <typename Body>
Status with_group(int number, Body body) {
    const Call call;
    if (number < 0 || number >= static_cast<int>(call->groups.size()))
        return static_cast<Status>(kBadGroup);
    VpssGroup& group = call->groups[number];
    return group.exists ? body(call, group) : static_cast<Status>(kAbsent);
}

template <typename Body>
Status with_channel(int number, int index, Body body) {
    return with_group(number, [&](const Call& call, VpssGroup& group) {
        return index >= 0 && index < static_cast<int>(group.channels.size())
                   ? body(call, group, group.channels[index])
                   : static_cast<Status>(kIllegal);
    });
}

Picture source_of(const VpssGroup& group) {
    const char* attributes = group.attributes.data();
    return Picture::at(0, get<int>(attributes, 0), get<int>(attributes, 4),
                       get<uint32_t>(attributes, 8));
}

Picture output_of(const void* attributes, uint64_t address = 0) {
    return Picture::at(address, get<int>(attributes, 0), get<int>(attributes, 4),
                       get<uint32_t>(attributes, 12));
}

bool is_sound(const Picture& picture) {
    return is_known(picture.format) && picture.width >= 32 && picture.height >= 2 &&
           (!is_420(picture.format) || (picture.width % 2 == 0 && picture.height % 2 == 0));
}

bool are_alike(const Picture& a, const Picture& b) {
    return a.width == b.width && a.height == b.height && a.format == b.format;
}

bool lies_in(const Area& area, const Picture& picture) {
    return area.x >= 0 && area.y >= 0 && area.width >= 4 && area.height >= 1 &&
           area.x + area.width <= picture.width && area.y + area.height <= picture.height;
}

void drop(Picture& picture) {
    if (picture)
        let_go(std::exchange(picture, {}).addresses[0]);
}

Scaling scaling_of(const VpssChannel& channel, const Picture& from, const Picture& to) {
    const char* attributes = channel.attributes.data();
    Scaling scaling{{0, 0, from.width, from.height}, {0, 0, to.width, to.height}};
    if (channel.crop.width > 0)
        scaling.source = channel.crop;
    if (get<uint32_t>(attributes, 32) == 2)
        scaling.target = get<Area>(attributes, 44);
    scaling.border = get<bool>(attributes, 36) ? get<uint32_t>(attributes, 40) : 0xeeeeee;
    scaling.normalizes = get<bool>(attributes, 60);
    for (int index = 0; index < 3; ++index) {
        scaling.factor[index] =
            std::clamp(get<float>(attributes, 64 + 4 * index), 1.0F / 8192, 8191.0F / 8192);
        scaling.subtrahend[index] =
            std::clamp(get<float>(attributes, 76 + 4 * index), 0.0F, 255.0F);
    }
    // The driver cuts the crop, and says so only in its log.
    scaling.source.width = std::min(scaling.source.width, kMostZoom * scaling.target.width);
    scaling.source.height = std::min(scaling.source.height, kMostZoom * scaling.target.height);
    return scaling;
}

/// Nothing comes of it if the channel has no free block.
void process(VpssChannel& channel, const Picture& from) {
    Picture to = std::exchange(channel.target, {});
    const bool is_targeted = static_cast<bool>(to);
    if (is_targeted) {
        // The hardware takes its stride from the channel, not from the record.
        to.strides = output_of(channel.attributes.data()).strides;
    } else {
        const uint64_t block =
            pools::take(channel.pool, output_of(channel.attributes.data()).size());
        if (block == pools::kInvalid)
            return;
        to = output_of(channel.attributes.data(), pools::describe(block).address);
    }
    Scaling scaling = scaling_of(channel, from, to);
    Picture written = to;
    if (is_targeted && has_fault("scaler-shifts"))
        scaling.target.x += to.width / 16;
    if (is_targeted && has_fault("scaler-swaps") && to.format == kRgb)
        written.format = kBgr;
    scale(from, written, scaling);
    drop(channel.done);
    channel.done = to;
}

void capture(const Call& call, const VpssGroup& group, VpssChannel& channel) {
    const Input& input = call->input;
    const uint64_t now = now_us();
    if (!group.is_bound || input.queued[0] == 0 || now < channel.next_us ||
        has_fault("no-frames") || (call->is_online && !call->has_program))
        return;
    if (!are_alike(source_of(group), Picture::at(0, input.width, input.height, kNv21)))
        misuse("a group that does not fit the sensor was bound to it");
    const auto [in, out] = get<std::array<int, 2>>(channel.attributes.data(), 16);
    const double share = in > 0 && out > 0 ? static_cast<double>(out) / in : 1;
    const auto period = static_cast<uint64_t>(1e6 / input.rate / share);
    channel.next_us = std::max(channel.next_us, now - period / 2) + period;
    process(channel, scene(input.width, input.height));
}

} // namespace

Status vpss::create_group(int number, const void* attributes) {
    const Call call;
    if (number < 0 || number >= static_cast<int>(call->groups.size()))
        return call.refuse(kBadGroup, "a group beyond the last");
    VpssGroup& group = call->groups[number];
    if (group.exists)
        return call.refuse(kExists, "a group that exists");
    group = {false, false, group.is_bound, get<std::array<char, 24>>(attributes, 0), {}};
    for (VpssChannel& channel : group.channels)
        channel.pool = pools::kInvalid;
    group.exists = is_sound(source_of(group));
    return group.exists ? 0 : call.refuse(kIllegal, "a group's size or format");
}

Status vpss::get_group(int number, void* attributes) {
    return with_group(number, [&](const Call&, const VpssGroup& group) {
        put(attributes, 0, group.attributes);
        return 0;
    });
}

Status vpss::start_group(int number) {
    return with_group(number, [&](const Call& call, VpssGroup& group) {
        group.is_started = !call->is_online || number < kOnlineGroups;
        return group.is_started ? 0 : static_cast<Status>(kBusy);
    });
}

Status vpss::stop_group(int number) {
    return with_group(number, [](const Call&, VpssGroup& group) {
        group.is_started = false;
        return 0;
    });
}

Status vpss::destroy_group(int number) {
    // Whatever its channels have queued stays taken.
    return with_group(number, [](const Call&, VpssGroup& group) {
        group.exists = false;
        return 0;
    });
}

Status vpss::set_channel(int number, int index, const void* attributes) {
    return with_channel(
        number, index, [&](const Call& call, VpssGroup& group, VpssChannel& channel) {
            const Picture output = output_of(attributes);
            if (!is_sound(output) || source_of(group).width > 2 * kWidestRows[index])
                return call.refuse(kIllegal, "a channel's size or format");
            if (get<uint32_t>(attributes, 32) == 2 && !lies_in(get<Area>(attributes, 44), output))
                return call.refuse(kIllegal, "a picture outside its channel");
            if (get<int>(attributes, 16) < get<int>(attributes, 20))
                return call.refuse(kIllegal, "a channel that is faster than its source");
            drop(channel.done);
            channel.attributes = get<std::array<char, 92>>(attributes, 0);
            return 0;
        });
}

Status vpss::get_channel(int number, int index, void* attributes) {
    return with_channel(number, index, [&](const Call&, VpssGroup&, const VpssChannel& channel) {
        put(attributes, 0, channel.attributes);
        return 0;
    });
}

Status vpss::set_crop(int number, int index, const void* crop) {
    return with_channel(number, index,
                        [&](const Call& call, VpssGroup& group, VpssChannel& channel) {
                            const Area area = get<bool>(crop, 0) ? get<Area>(crop, 8) : Area();
                            if (get<bool>(crop, 0) && !lies_in(area, source_of(group)))
                                return call.refuse(kIllegal, "a crop outside the frame");
                            channel.crop = area;
                            return 0;
                        });
}

Status vpss::set_filter(int number, int index, uint32_t filter) {
    return with_channel(number, index, [&](const Call& call, VpssGroup&, VpssChannel&) {
        return filter <= 2 ? 0 : call.refuse(kIllegal, "a filter that the SDKs number differently");
    });
}

Status vpss::attach_pool(int number, int index, uint32_t pool) {
    return with_channel(number, index, [&](const Call&, VpssGroup&, VpssChannel& channel) {
        channel.pool = pool;
        return 0;
    });
}

Status vpss::enable_channel(int number, int index) {
    return with_channel(number, index, [](const Call&, VpssGroup&, VpssChannel& channel) {
        channel.is_enabled = true;
        return 0;
    });
}

Status vpss::disable_channel(int number, int index) {
    return with_channel(number, index, [](const Call&, VpssGroup&, VpssChannel& channel) {
        channel.is_enabled = false;
        drop(channel.target);
        drop(channel.done);
        return 0;
    });
}

Status vpss::send_target(int number, int index, const void* frame) {
    return with_channel(
        number, index, [&](const Call& call, VpssGroup& group, VpssChannel& channel) {
            const Picture target = Picture::of(frame);
            if (!group.is_started || !channel.is_enabled || channel.target)
                return call.refuse(kNotReady, "a target for a channel that is off or has one");
            if (!are_alike(target, output_of(channel.attributes.data())) || target.fault())
                return call.refuse(kIllegal,
                                   target.fault() ? target.fault() : "a target unlike its channel");
            hold(target.addresses[0]);
            channel.target = target;
            return 0;
        });
}

Status vpss::send_frame(int number, const void* frame) {
    return with_group(number, [&](const Call& call, VpssGroup& group) {
        const Picture source = Picture::of(frame);
        if (!group.is_started)
            return call.refuse(kNotReady, "a frame for a group that is stopped");
        if (!are_alike(source, source_of(group)) || source.fault())
            return call.refuse(kIllegal,
                               source.fault() ? source.fault() : "a frame unlike its group");
        for (VpssChannel& channel : group.channels) {
            if (!channel.is_enabled || has_fault("scaler-stalls"))
                continue;
            process(channel, source);
            ++call->counts.scaled;
            // With no queue, a result is lost unless its taker already waits.
            if (get<uint32_t>(channel.attributes.data(), 28) == 0)
                drop(channel.done);
        }
        return 0;
    });
}

Status vpss::get_frame(int number, int index, void* frame, int milliseconds) {
    if (milliseconds < 0)
        misuse("a wait without end cannot be cancelled");
    const uint64_t deadline = now_us() + 1000 * milliseconds;
    while (true) {
        uint64_t next_us = 0;
        const Status status = with_channel(
            number, index, [&](const Call& call, VpssGroup& group, VpssChannel& channel) {
                if (!group.is_started || !channel.is_enabled)
                    return static_cast<Status>(kNotReady);
                const uint64_t taken_at = now_us() - kDelayUs;
                if (!channel.done)
                    capture(call, group, channel);
                next_us = channel.next_us;
                if (!channel.done)
                    return static_cast<Status>(kEmpty);
                const Picture done = std::exchange(channel.done, {});
                done.describe(frame);
                put(frame, 120, taken_at);
                put(frame, 128, pools::handle_at(done.addresses[0]));
                return 0;
            });
        const uint64_t now = now_us();
        if (status != static_cast<Status>(kEmpty) || now >= deadline)
            return status;
        const uint64_t wake = std::min(next_us > now ? next_us : now + 10'000, deadline);
        std::this_thread::sleep_for(std::chrono::microseconds(wake - now));
    }
}

Status vpss::release_frame(const void* frame) {
    const Call call;
    uint64_t handle = pools::handle_at(Picture::of(frame).addresses[0]);
    if (handle == pools::kInvalid)
        handle = get<uint64_t>(frame, 128);
    return handle != 0 ? pools::release(handle)
                       : call.refuse(kIllegal, "releasing an unknown block");
}

} // namespace stand_in
