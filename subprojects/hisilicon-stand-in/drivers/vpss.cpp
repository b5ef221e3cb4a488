// The streamer's channel of group 0, with its pool.

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <thread>

#include "drivers/picture.h"
#include "drivers/state.h"

namespace stand_in {

namespace {

constexpr uint64_t kPeriodUs = 20'000;
/// From the sensor to the channel.
constexpr uint64_t kDelayUs = 30'000;
/// How far back the frames reach that wait in a deep queue.
constexpr uint64_t kBacklogUs = 500'000;
constexpr uint8_t kPadding = 0xee;
/// In all of a channel's attributes but its depth.
constexpr uint8_t kStreamersChoice = 0x11;

constexpr uint32_t round_up(uint32_t value, uint32_t unit) {
    return (value + unit - 1) / unit * unit;
}

uint32_t own_depth() {
    return std::stoul(setting("DEPTH", "0"));
}

uint32_t depth() {
    const Call call;
    return call->streamer.has_changed_depth ? call->streamer.depth : own_depth();
}

Status find_channel(int group, int channel) {
    if (has_fault("no-drivers"))
        return status_of(kVpss, kIsNotReady);
    if (group >= 16)
        return status_of(kVpss, kBadDevice);
    if (group != 0 || has_fault("stopped") || has_fault("no-camera"))
        return status_of(kVpss, kIsAbsent);
    return channel == std::stoi(setting("CHANNEL", "0")) ? 0 : status_of(kVpss, kNotPermitted);
}

/// A channel's attributes with this depth, or nothing if it is of the other kind.
std::vector<uint8_t> attributes_of(int channel, bool is_extended, uint32_t depth) {
    if (is_extended != (channel >= (is_hi3559a() || is_hi3519a() ? 4 : 3)))
        return {};
    std::vector<uint8_t> attributes(is_extended ? 40 : 72, kStreamersChoice);
    put(attributes.data(), is_extended ? 28 : 44, depth);
    return attributes;
}

/// Tightly packed: the file in PICTURE, or else a bright box over the second quarter of each axis.
std::vector<uint8_t> scene(size_t width, size_t height) {
    std::vector<uint8_t> pixels(width * height * 3 / 2, 128);
    std::fill_n(pixels.data(), width * height, 16);
    for (size_t y = height / 4; y < height / 2; ++y)
        std::fill_n(&pixels[y * width + width / 4], width / 4, 235);
    std::ifstream file(setting("PICTURE"), std::ios::binary);
    if (!file && !setting("PICTURE").empty())
        misuse("the file in HISILICON_STAND_IN_PICTURE cannot be read");
    file.read(reinterpret_cast<char*>(pixels.data()), static_cast<std::streamsize>(pixels.size()));
    return pixels;
}

/// 0 if all are in use. Tests in one process change the settings, so the pool follows them.
uint64_t take_block(int longer_side) {
    const Call call;
    Pool& pool = call->pools[0];
    const uint64_t size = round_up(2 * round_up(longer_side, 64) * longer_side + 8192, 4096);
    const uint32_t count = std::stoul(setting("BLOCKS", "4"));
    if (pool.block_size != size || pool.count != count) {
        if (pool.count > 0)
            free_allocation(pool.address);
        pool = {allocate_for(0, size * count, true), size, count, {}};
    }
    return vb::address_of(vb::get_block(0, size));
}

void expose(const Picture& picture) {
    const std::vector<uint8_t> tight = scene(picture.width, picture.height);
    const uint8_t* source = tight.data();
    for (int plane = 0; plane < 2; ++plane) {
        const size_t stride = picture.strides[plane];
        const int repeats = plane == 1 && picture.format == kNv61 ? 2 : 1;
        uint8_t* row = picture.plane(plane);
        for (int y = 1; y <= picture.rows(plane); ++y, row += stride) {
            std::fill_n(row, stride, kPadding);
            std::copy_n(source, picture.width, row);
            for (size_t x = 0; picture.compression != 0 && x < stride; ++x)
                row[x] ^= kScrambling;
            source += y % repeats == 0 ? picture.width : 0;
        }
    }
}

/// Its first address is 0 if the pool is empty.
Picture next_picture() {
    const Call call;
    Picture picture{};
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): only tests set it.
    if (std::sscanf(setting("SIZE", "1280x720").c_str(), "%dx%d", &picture.width,
                    &picture.height) != 2)
        misuse("the setting SIZE is not WIDTHxHEIGHT");
    if (has_fault("resize") && call->streamer.frames / 4 % 2 == 1)
        std::swap(picture.width, picture.height);
    const uint64_t block = take_block(std::max(picture.width, picture.height));
    if (block == 0)
        return picture;

    const std::string form = setting("FORM");
    const uint32_t stride = round_up(picture.width, 64);
    const uint64_t luma = block + (form == "compressed" ? 4096 : 0);
    picture.field = 4;
    picture.format = form == "4:2:2" ? kNv61 : kNv21;
    picture.compression = form == "compressed" ? 1 : 0;
    picture.header = form == "compressed" ? block : 0;
    picture.gamut = setting("MATRIX", "601") == "709" ? 1 : 0;
    picture.strides = {stride, stride};
    picture.addresses = {luma, luma + round_up(stride * picture.height, 4096)};
    picture.number = 2 * ++call->streamer.frames;
    expose(picture);
    if (has_fault("margin")) {
        // A channel that rotates or corrects the lens widens its frames to the stride.
        picture.right_margin = static_cast<int16_t>(stride - picture.width);
        picture.width += picture.right_margin;
    }
    if (has_fault("bad-stride"))
        picture.strides = {2, 2};
    return picture;
}

} // namespace

Status vpss::get_frame(int group, int channel, void* frame, int milliseconds) {
    if (milliseconds < 0)
        misuse("a wait without end cannot be cancelled");
    if (const Status status = find_channel(group, channel))
        return status;
    if (has_fault("low-delay"))
        return status_of(kVpss, kNotSupported);

    std::chrono::microseconds wait = std::chrono::milliseconds(milliseconds);
    Picture picture{};
    if (const Call call; depth() > 0 && !has_fault("no-sensor")) {
        if (has_fault("depth-is-reset", call->streamer.frames + 1))
            call->streamer.has_changed_depth = false;
        picture = next_picture();
        const uint64_t start = sys::now();
        const uint64_t due =
            std::max(call->streamer.next_us, start - (has_fault("backlog") ? kBacklogUs : 0));
        if (picture.addresses[0] != 0) {
            call->streamer.next_us = due + kPeriodUs;
            picture.microseconds = has_fault("other-clock") ? 1 : due - kDelayUs;
            wait = std::chrono::microseconds(std::max(due, start) - start);
            // Not before the wait has ended does the caller hold it.
            --find_block(picture.addresses[0])->programs;
        }
    }
    std::this_thread::sleep_for(wait);
    if (picture.addresses[0] == 0)
        return status_of(kVpss, kEmpty);
    picture.describe(frame);
    const Call call;
    ++find_block(picture.addresses[0])->programs;
    return 0;
}

Status vpss::release_frame(const void* frame) {
    const Picture picture = Picture::of(frame);
    if (picture.pool != 0 || vb::release_block(vb::block_at(picture.addresses[0])) != 0)
        misuse("a frame was released twice");
    return 0;
}

Status vpss::get_channel(int group, int channel, bool is_extended, void* attributes) {
    const std::vector<uint8_t> bytes = attributes_of(channel, is_extended, depth());
    if (bytes.empty())
        return status_of(kVpss, kBadChannel);
    const Status status = find_channel(group, channel);
    if (status == 0)
        std::memcpy(attributes, bytes.data(), bytes.size());
    return status;
}

Status vpss::set_channel(int group, int channel, bool is_extended, const void* attributes) {
    const Call call;
    const auto wanted = get<uint32_t>(attributes, is_extended ? 28 : 44);
    const std::vector<uint8_t> bytes = attributes_of(channel, is_extended, wanted);
    if (find_channel(group, channel) != 0 || bytes.empty() || wanted > 8)
        return refuse(kVpss, kBadParameter, "no such channel, or a depth above 8");
    if (std::memcmp(attributes, bytes.data(), bytes.size()) != 0)
        misuse("more of the streamer's channel was changed than its depth");
    call->streamer.depth = wanted;
    call->streamer.has_changed_depth = wanted != own_depth();
    return 0;
}

} // namespace stand_in
