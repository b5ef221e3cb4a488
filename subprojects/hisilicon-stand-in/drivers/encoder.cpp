// The encoders. A frame is encoded when it is sent.

#include <map>
#include <numeric>

#include "drivers/picture.h"
#include "drivers/state.h"
#include "streams.h"

namespace stand_in {

namespace {

enum Payload : uint32_t { kJpeg = 26, kH264 = 96, kH265 = 265 };

constexpr size_t kPackSize = kIs64Bits ? 144 : 136;
/// After a pack's address and pointer.
constexpr size_t kLengthOffset = 8 + sizeof(void*);
constexpr size_t kTypeOffset = kIs64Bits ? 36 : 28;

/// A VENC_CHN_ATTR_S, up to the settings of a constant rate.
struct Attributes {
    uint32_t payload;
    uint32_t largest[2];
    uint32_t buffer_size;
    uint32_t profile;
    uint32_t by_frame;
    int width;
    int height;
    uint32_t details[7];
    uint32_t control;
    uint32_t key_interval;
    uint32_t seconds;
    uint32_t rate_in;
    uint32_t rate_out;
    uint32_t kilobits;
};

/// A Call guards them.
std::map<int, Bytes> histories;

size_t attributes_size() {
    return is_hi3519a() ? 104 : 116;
}

Attributes attributes_of(const EncoderChannel& channel) {
    return get<Attributes>(channel.attributes.data(), 0);
}

std::string fault_in(const Attributes& wanted) {
    const bool is_jpeg = wanted.payload == kJpeg;
    const auto fits = [&](int side) {
        return side % 2 == 0 && side >= (is_jpeg ? 32 : 114) && side <= (is_jpeg ? 8192 : 4096);
    };
    const uint32_t pixels = (wanted.width + 15) / 16 * ((wanted.height + 15) / 16) * 256;
    if (!fits(wanted.width) || !fits(wanted.height) || wanted.by_frame != 1)
        return "an encoder's size is illegal";
    if (wanted.buffer_size % 64 != 0 || wanted.buffer_size < (is_jpeg ? pixels : pixels * 3 / 4))
        return "an encoder's buffer is too small, or not aligned";
    if (is_jpeg)
        return "";
    if (wanted.control != (wanted.payload == kH264 ? 1U : is_hi3519a() ? 10U : 11U))
        return "an encoder's rate is not a constant one";
    const bool is_sound = wanted.key_interval >= 1 && wanted.seconds >= 1 &&
                          wanted.rate_in <= 240 && wanted.rate_out >= 1 &&
                          wanted.rate_out <= wanted.rate_in && wanted.kilobits >= 2 &&
                          wanted.kilobits <= 614'400;
    return is_sound ? "" : "an encoder's rates are illegal";
}

Coded encode(int number, const EncoderChannel& channel, const Picture& picture) {
    const Attributes attributes = attributes_of(channel);
    const uint8_t* chroma = picture.plane(1);
    const Planes planes{attributes.width,
                        attributes.height,
                        {picture.plane(0), chroma + 1, chroma},
                        {picture.strides[0], picture.strides[1], picture.strides[1]},
                        2};
    const char* details = channel.details.data();
    if (attributes.payload == kJpeg)
        return {{}, write_jpeg(planes, get<int>(details, 0))};
    const VideoSignal signal{get<PixelShape>(details, 0),
                             get<Colors>(details, attributes.payload == kH264 ? 20 : 24)};
    if (attributes.payload == kH265)
        return write_h265(planes, channel.frames_since_key, signal);
    if (!has_fault("grey-stream"))
        return write_h264(planes, channel.frames_since_key, signal, histories[number]);
    return write_grey_h264(planes, channel.frames_since_key, signal,
                           125 * attributes.kilobits / attributes.rate_out);
}

template <typename Work>
Status with_channel(int number, Work work) {
    const Call call;
    EncoderChannel& channel = call->encoders.at(number);
    return channel.memory != 0 ? work(channel) : status_of(kVenc, kIsAbsent);
}

/// Our streams are not compressed, so they have more room than the caller asked for.
uint32_t room_for(const Attributes& attributes) {
    return 4 * attributes.buffer_size / 4096 * 4096 + 8192;
}

} // namespace

Status venc::create(int number, const void* attributes) {
    const Call call;
    if (has_fault("no-venc-driver") || !sys::is_started())
        return status_of(kVenc, kIsNotReady);
    EncoderChannel& channel = call->encoders.at(number);
    // The streamer has the first two.
    if (channel.memory != 0 || (number < 2 && !has_fault("no-camera")))
        return status_of(kVenc, kExistsAlready);
    const auto wanted = get<Attributes>(attributes, 0);
    // A caller can tell only by trying that this number is MJPEG's.
    if (wanted.payload == kH265 && wanted.control == 10 && !is_hi3519a())
        return status_of(kVenc, kBadParameter);
    if (const std::string fault = fault_in(wanted); !fault.empty())
        return refuse(kVenc, kBadParameter, fault);
    if (get<uint32_t>(attributes, attributes_size() - 16) != 0)
        return refuse(kVenc, kBadParameter, "an encoder's group of pictures is not of P frames");
    channel = {};
    std::memcpy(channel.attributes.data(), attributes, attributes_size());
    channel.memory = allocate_for(0, room_for(wanted));
    return channel.memory != 0 ? 0 : status_of(kVenc, kNoMemory);
}

Status venc::describe(int number, void* attributes) {
    return with_channel(number, [&](const EncoderChannel& channel) {
        std::memcpy(attributes, channel.attributes.data(), attributes_size());
        return 0;
    });
}

Status venc::destroy(int number) {
    return with_channel(number, [&](EncoderChannel& channel) {
        if (channel.is_started)
            return refuse(kVenc, kNotPermitted, "an encoder was destroyed while it ran");
        free_allocation(channel.memory);
        channel = {};
        return 0;
    });
}

Status venc::set_started(int number, bool is_started) {
    return with_channel(number, [&](EncoderChannel& channel) {
        channel.is_started = is_started;
        return 0;
    });
}

Status venc::get_details(int number, void* details, size_t size) {
    return with_channel(number, [&](const EncoderChannel& channel) {
        std::memcpy(details, channel.details.data(), size);
        return 0;
    });
}

Status venc::set_details(int number, const void* details, size_t size) {
    return with_channel(number, [&](EncoderChannel& channel) {
        const auto shape = get<PixelShape>(details, 0);
        const auto quality = get<uint32_t>(details, 0);
        if (attributes_of(channel).payload == kJpeg
                ? quality < 1 || quality > 99
                : shape.has_shape && std::gcd(shape.shape[0], shape.shape[1]) != 1)
            return refuse(kVenc, kBadParameter, "a quality or a pixel's shape is illegal");
        std::memcpy(channel.details.data(), details, size);
        return 0;
    });
}

Status venc::request_key(int number) {
    return with_channel(number, [&](EncoderChannel& channel) {
        channel.wants_key = true;
        return 0;
    });
}

Status venc::send(int number, const void* frame) {
    return with_channel(number, [&](EncoderChannel& channel) {
        const Picture picture = Picture::of(frame);
        const Attributes attributes = attributes_of(channel);
        if (const std::string fault = picture.fault(16, true); !fault.empty())
            return refuse(kVenc, kBadParameter, fault);
        if (picture.format != kNv21 || picture.width < attributes.width ||
            picture.height < attributes.height)
            return refuse(kVenc, kBadParameter, "an encoder's frame is small, or not NV21");
        if (picture.number % 2 != 0 || picture.number <= channel.last_number)
            return refuse(kVenc, kBadParameter, "a frame's number is odd, or has not grown");
        if (!channel.is_started || channel.body_size != 0)
            return refuse(kVenc, kNotPermitted, "an encoder is stopped, or its output waits");

        if (channel.wants_key ||
            channel.frames_since_key == static_cast<int>(attributes.key_interval))
            channel.frames_since_key = 0;
        const Coded coded = encode(number, channel, picture);
        uint8_t* out = sys::device_view(
            channel.memory, size_t{2} * kPackHeader + coded.headers.size() + coded.body.size());
        if (!out)
            misuse("a stream does not fit its buffer");
        out = std::copy(coded.headers.begin(), coded.headers.end(), out + kPackHeader);
        std::copy(coded.body.begin(), coded.body.end(), out + kPackHeader);
        channel.header_size = coded.headers.size();
        channel.body_size = coded.body.size();
        channel.last_number = picture.number;
        channel.wants_key = false;
        ++channel.frames_since_key;
        count("encoded");
        return 0;
    });
}

Status venc::get_buffer(int number, Buffer& buffer) {
    return with_channel(number, [&](const EncoderChannel& channel) {
        const Attributes attributes = attributes_of(channel);
        buffer = {channel.memory, room_for(attributes), attributes.payload};
        return 0;
    });
}

Status venc::get_stream(int number, void* stream) {
    return with_channel(number, [&](EncoderChannel& channel) {
        if (channel.body_size == 0 || channel.is_lent)
            return status_of(kVenc, kEmpty);
        if (get<uint32_t>(stream, sizeof(void*)) < 2)
            return refuse(kVenc, kBadParameter, "there is no room for a frame's packs");
        char* const packs = get<char*>(stream, 0);
        uint32_t count = 0;
        const auto add = [&](uint64_t address, uint32_t size, uint32_t type) {
            char* pack = packs + kPackSize * count++;
            std::memset(pack, 0, kPackSize);
            put(pack, 0, address);
            put(pack, kLengthOffset, kPackHeader + size);
            put(pack, kTypeOffset, type);
        };
        const bool is_h264 = attributes_of(channel).payload == kH264;
        const uint32_t key_type = is_h264 ? 5 : 19;
        if (channel.header_size > 0)
            add(channel.memory, channel.header_size, is_h264 ? 7 : 32);
        add(channel.memory + kPackHeader + channel.header_size, channel.body_size,
            channel.header_size > 0 ? key_type : 1);
        put(stream, sizeof(void*), count);
        channel.is_lent = true;
        return 0;
    });
}

Status venc::release_stream(int number) {
    return with_channel(number, [&](EncoderChannel& channel) {
        if (!channel.is_lent)
            return refuse(kVenc, kBadParameter, "a stream was released twice");
        channel.is_lent = false;
        channel.body_size = 0;
        return 0;
    });
}

} // namespace stand_in
