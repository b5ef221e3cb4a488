// The video and JPEG encoders.

#include <algorithm>
#include <utility>

#include "drivers/state.h"
#include "streams.h"

namespace stand_in {

namespace {

constexpr uint32_t kIllegal = 0xc0078003;
constexpr uint32_t kAbsent = 0xc0078005;
constexpr uint32_t kNoMemory = 0xc007800c;
constexpr uint32_t kBusy = 0xc0078012;

enum Payload : uint32_t { kJpeg = 26, kH264 = 96, kH265 = 265 };

template <typename Body>
Status with_channel(int number, Body body) {
    const Call call;
    EncoderChannel& channel = call->encoders.at(number);
    return channel.exists ? body(call, channel) : static_cast<Status>(kAbsent);
}

const char* fault_of(const void* attributes) {
    const auto payload = get<uint32_t>(attributes, 0);
    const auto [width, height] = get<std::array<int, 2>>(attributes, 24);
    if (payload == kJpeg)
        return get<uint32_t>(attributes, 12) % 1024 != 0 ? "a JPEG buffer of an odd size" : nullptr;
    if (payload != kH264 && payload != kH265)
        return "an unknown codec";
    if (payload == kH264 ? width < 96 || height < 16 || width > 4096 || height > 2304
                         : width < 256 || height < 128 || width > 8192 || height > 8192)
        return "a size that the codec lacks";
    const auto [mode, interval, seconds, rate_in, rate_out, kilobits] =
        get<std::array<uint32_t, 6>>(attributes, 64);
    if (mode != (payload == kH264 ? 1 : 11) || interval == 0 || rate_out > 60 ||
        rate_in != rate_out || kilobits == 0)
        return "a rate control that does not fit, or drops frames";
    return get<uint32_t>(attributes, 96) != 0 ? "another structure of groups than the plain one"
                                              : nullptr;
}

/// Our streams are hardly compressed, so they lie where a board has its reference frames.
uint32_t memory_of(const void* attributes) {
    const auto [width, height] = get<std::array<int, 2>>(attributes, 24);
    return get<uint32_t>(attributes, 12) + 3 * width * height;
}

Planes planes_of(const Picture& picture) {
    const auto [luma, second, third] = picture.planes();
    const auto [luma_stride, stride, third_stride] = picture.strides;
    if (picture.format == kI420)
        return {picture.width,
                picture.height,
                {luma, second, third},
                {luma_stride, stride, third_stride},
                1};
    const int u = picture.format == kNv12 ? 0 : 1;
    return {picture.width,
            picture.height,
            {luma, second + u, second + 1 - u},
            {luma_stride, stride, stride},
            2};
}

Coded encode(int number, const EncoderChannel& channel, const Picture& frame) {
    const Planes picture = planes_of(frame);
    static auto& histories = *new std::array<Bytes, venc::kChannels>;
    const char* attributes = channel.attributes.data();
    const auto payload = get<uint32_t>(attributes, 0);
    if (payload == kJpeg)
        return {{}, write_jpeg(picture, get<int>(channel.details.data(), 0))};
    const auto* details = channel.details.data();
    const VideoSignal signal{get<PixelShape>(details, 0),
                             get<Colors>(details, payload == kH264 ? 20 : 24)};
    if (payload == kH265)
        return write_h265(picture, channel.frames_since_key, signal);
    if (!has_fault("grey-stream"))
        return write_h264(picture, channel.frames_since_key, signal, histories.at(number));
    const size_t bytes = 125 * get<uint32_t>(attributes, 84) / get<uint32_t>(attributes, 80);
    return write_grey_h264(picture, channel.frames_since_key, signal, bytes);
}

} // namespace

Status venc::create(int number, const void* attributes) {
    const Call call;
    EncoderChannel& channel = call->encoders.at(number);
    if (channel.exists)
        misuse("an encoder's channel was replaced");
    if (const char* fault = fault_of(attributes))
        return call.refuse(kIllegal, fault);
    channel = {};
    channel.attributes = get<std::array<char, 112>>(attributes, 0);
    channel.memory = ion::allocate(memory_of(attributes));
    channel.exists = channel.memory != 0;
    return channel.exists ? 0 : static_cast<Status>(kNoMemory);
}

Status venc::describe(int number, void* attributes) {
    return with_channel(number, [&](const Call&, const EncoderChannel& channel) {
        put(attributes, 0, channel.attributes);
        return 0;
    });
}

Status venc::start(int number) {
    return with_channel(number, [](const Call&, EncoderChannel& channel) {
        channel.is_started = true;
        return 0;
    });
}

Status venc::stop(int number) {
    return with_channel(number, [](const Call&, EncoderChannel& channel) {
        channel.is_started = false;
        return 0;
    });
}

Status venc::reset(int number) {
    return with_channel(number, [](const Call& call, const EncoderChannel& channel) {
        return channel.is_started ? call.refuse(kBusy, "resetting a running encoder") : 0;
    });
}

Status venc::destroy(int number) {
    return with_channel(number, [](const Call&, EncoderChannel& channel) {
        return ion::free(std::exchange(channel, {}).memory);
    });
}

Status venc::get_details(int number, void* details, size_t size) {
    return with_channel(number, [&](const Call&, const EncoderChannel& channel) {
        std::memcpy(details, channel.details.data(), size);
        return 0;
    });
}

Status venc::set_details(int number, const void* details, size_t size) {
    return with_channel(number, [&](const Call& call, EncoderChannel& channel) {
        const auto quality = get<uint32_t>(details, 0);
        if (size == channel.details.size() && (quality > 99 || quality == 50))
            return call.refuse(kIllegal, "a JPEG quality that means something else");
        std::memcpy(channel.details.data(), details, size);
        return 0;
    });
}

Status venc::request_key(int number) {
    return with_channel(number, [](const Call&, EncoderChannel& channel) {
        channel.wants_key = true;
        return 0;
    });
}

Status venc::send(int number, const void* frame) {
    return with_channel(number, [&](const Call& call, EncoderChannel& channel) {
        const char* attributes = channel.attributes.data();
        const Picture picture = Picture::of(frame);
        if (!channel.is_started || channel.stream_size > 0)
            return call.refuse(kBusy, "a frame for an encoder that is stopped or has one");
        if (std::array{picture.width, picture.height} != get<std::array<int, 2>>(attributes, 24) ||
            !is_420(picture.format) || (channel.frames > 0 && picture.format != channel.format))
            return call.refuse(kIllegal, "a frame unlike its encoder's");

        const bool is_due = channel.frames_since_key + 1 >= get<int>(attributes, 68);
        const bool is_key =
            std::exchange(channel.wants_key, false) || channel.frames == 0 || is_due;
        channel.frames_since_key = is_key ? 0 : channel.frames_since_key + 1;
        channel.format = picture.format;
        ++channel.frames;
        ++call->counts.encoded;
        const auto [headers, body] = encode(number, channel, picture);
        channel.header_size = headers.size();
        channel.stream_size = headers.size() + body.size();
        uint8_t* out = memory_at(channel.memory, channel.stream_size);
        std::copy(body.begin(), body.end(), std::copy(headers.begin(), headers.end(), out));
        return 0;
    });
}

Status venc::get_status(int number, void* status) {
    return with_channel(number, [&](const Call&, const EncoderChannel& channel) {
        put<uint32_t>(status, 12, get<uint32_t>(channel.attributes.data(), 0) == kJpeg ? 1 : 12);
        return 0;
    });
}

Status venc::get_stream(int number, void* stream) {
    return with_channel(number, [&](const Call& call, const EncoderChannel& channel) {
        if (channel.stream_size == 0)
            return call.refuse(kBusy, "a stream before its frame");
        const bool is_h264 = get<uint32_t>(channel.attributes.data(), 0) == kH264;
        uint32_t count = 0;
        const auto add = [&](uint32_t offset, uint32_t size, uint32_t unit_type) {
            char* pack = get<char*>(stream, 0) + 144 * count++;
            std::memset(pack, 0, 144);
            put(pack, 0, channel.memory + offset);
            put(pack, 16, size);
            put(pack, 36, unit_type);
        };
        const bool is_key = channel.header_size > 0;
        if (is_key)
            add(0, channel.header_size, is_h264 ? 7 : 33);
        add(channel.header_size, channel.stream_size - channel.header_size,
            !is_key   ? 1
            : is_h264 ? 5
                      : 19);
        put(stream, 8, count);
        return 0;
    });
}

Status venc::release_stream(int number) {
    return with_channel(number, [](const Call&, EncoderChannel& channel) {
        channel.stream_size = 0;
        return 0;
    });
}

} // namespace stand_in
