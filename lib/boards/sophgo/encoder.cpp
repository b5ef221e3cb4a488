#include "boards/sophgo/encoder.h"

#include <algorithm>

#include "boards/sophgo/frames.h"
#include "boards/sophgo/leftovers.h"
#include "boards/sophgo/pool.h"
#include "boards/venc.h"

namespace npu::board::sophgo {

namespace {

/// The stock images load the driver with nine.
constexpr int kChannels = 8;
constexpr int kPatienceMs = 2000;
constexpr int kHighestRate = 60;
constexpr uint32_t kHighProfile = 2;
/// To the driver, this quality means a table of the caller's own.
constexpr int kReservedQuality = 50;

struct Limits {
    abi::Encoding::Payload payload;
    Size least;
    Size most;
};

Limits limits_of(Codec codec) {
    if (codec == Codec::H264)
        return {abi::Encoding::kH264, {96, 16}, {4096, 2304}};
    if (codec == Codec::H265)
        return {abi::Encoding::kH265, {256, 128}, {8192, 8192}};
    return {abi::Encoding::kJpeg, {16, 16}, {8192, 8192}};
}

abi::Encoding encoding_for(const EncoderSettings& settings) {
    const Limits limits = limits_of(settings.codec);
    const VideoMode& mode = settings.mode;
    venc::check_size(settings, limits.least, limits.most);
    abi::Encoding encoding;
    encoding.payload = limits.payload;
    encoding.size = encoding.largest = mode.size;

    // Room for the largest frame. Its last digits tell our channel from a later one of that number.
    const uint32_t pixels = mode.size.width * mode.size.height;
    const uint32_t kibibytes =
        std::max(512U, (settings.codec == Codec::Jpeg ? pixels : pixels / 2) / 1024);
    encoding.buffer_size = 1024 * (kibibytes / 16 * 16 + 1 + own_number() % 15);
    if (settings.codec == Codec::Jpeg) {
        encoding.queues_output = encoding.sends_apart = false;
        return encoding;
    }

    const bool is_h264 = settings.codec == Codec::H264;
    encoding.profile = is_h264 ? kHighProfile : 0;
    encoding.control = is_h264 ? abi::Encoding::kH264Constant : abi::Encoding::kH265Constant;
    encoding.key_interval = settings.key_interval;
    const venc::Rate rate(settings, kHighestRate);
    encoding.rate_in = encoding.rate_out = rate.frames;
    encoding.kilobits = rate.kilobits;
    return encoding;
}

void take_down(int channel) {
    codecs().stop(channel);
    codecs().reset(channel);
    codecs().destroy(channel);
}

class VencEncoder : public Encoder {
public:
    explicit VencEncoder(EncoderSettings settings) : codec_(settings.codec) {
        if (settings.quality == kReservedQuality)
            ++settings.quality;
        create(encoding_for(settings));
        try {
            venc::start(codecs(), channel_, settings, kMemoryAdvice);
        } catch (const Error&) {
            take_down(channel_);
            throw;
        }
    }

    ~VencEncoder() override { take_down(channel_); }

    EncodedFrame encode(const Frame& frame, bool as_key) override {
        if (as_key && codec_ != Codec::Jpeg)
            check(codecs().request_key(channel_, true), "make a key frame");
        const abi::VideoFrame record = record_of(frame.layout());
        check(codecs().send(channel_, &record, kPatienceMs), "encode a frame", kMemoryAdvice);

        Record status;
        check(codecs().get_status(channel_, &status), "ask its encoder");
        const uint32_t most_packs = status.as<std::array<uint32_t, 4>>()[3];
        packs_.resize(std::clamp(most_packs, 16U, 256U));
        abi::Stream stream;
        stream.packs = packs_.data();
        check(codecs().get_stream(channel_, &stream, kPatienceMs), "encode a frame in time",
              "Lower the bit rate or the quality.");
        const auto release = [this](abi::Stream* got) { codecs().release_stream(channel_, got); };
        const std::unique_ptr<abi::Stream, decltype(release)> lent(&stream, release);
        return join(stream);
    }

private:
    void create(const abi::Encoding& encoding) {
        const LedgerLock lock;
        clear_leftovers(lock);
        bool has_device = false;
        // The driver would replace another program's channel without a word.
        for (channel_ = kChannels - 1; channel_ >= 0; --channel_) {
            Record record;
            if (codecs().open(channel_) <= 0)
                continue;
            has_device = true;
            if (codecs().describe(channel_, &record) == 0)
                continue;
            note_ = Note({Possession::Kind::Encoder,
                          {static_cast<uint64_t>(channel_), encoding.buffer_size}});
            check(codecs().create(channel_, &encoding), "open its encoder", kMemoryAdvice);
            return;
        }
        throw Error(Error::Kind::NotFound,
                    has_device ? "All channels of the board's encoder are in use. It runs eight at "
                                 "most, which /proc/cvitek/venc lists. Stop one."
                               : "Cannot open /dev/cvi_vc_enc0. Load the SDK's kernel modules, "
                                 "and run as root.");
    }

    EncodedFrame join(const abi::Stream& stream) const {
        EncodedFrame frame;
        for (uint32_t index = 0; index < stream.pack_count; ++index) {
            const abi::Pack& pack = packs_[index];
            venc::append(frame, codec_, pack.unit_type, pack.bytes, pack.offset, pack.length);
        }
        return frame;
    }

    Codec codec_;
    std::shared_ptr<Membership> membership_ = join_pools();
    int channel_ = -1;
    Note note_;
    std::vector<abi::Pack> packs_;
};

} // namespace

std::unique_ptr<Encoder> open_encoder(const EncoderSettings& settings) {
    return std::make_unique<VencEncoder>(settings);
}

void destroy_left_encoder(const Possession& encoder) {
    const auto channel = static_cast<int>(encoder.facts[0]);
    const Codecs& driver = codecs();
    in_child_process([&] {
        Record record;
        if (driver.open(channel) > 0 && driver.describe(channel, &record) == 0 &&
            record.as<abi::Encoding>().buffer_size == encoder.facts[1])
            take_down(channel);
        return true;
    });
}

} // namespace npu::board::sophgo
