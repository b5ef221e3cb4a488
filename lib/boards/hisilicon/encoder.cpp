#include "boards/hisilicon/encoder.h"

#include "boards/hisilicon/frames.h"
#include "boards/hisilicon/leftovers.h"
#include "boards/hisilicon/sdk.h"
#include "boards/venc.h"
#include "npu/error.h"

namespace npu::board::hisilicon {

namespace {

/// Of the smallest chip. Streamers count up from 0, so we count down.
constexpr int kChannels = 16;
constexpr int kPatienceMs = 2000;
constexpr int kHighestRate = 240;
constexpr uint32_t kHighProfile = 2;

struct Codecs {
    const SharedLibrary& mpi = media().mpi;

    Status (*create)(int32_t, const abi::Encoding*) = mpi.bind("HI_MPI_VENC_CreateChn");
    Status (*describe)(int32_t, Record*) = mpi.bind("HI_MPI_VENC_GetChnAttr");
    Status (*start)(int32_t, const int32_t* frames) = mpi.bind("HI_MPI_VENC_StartRecvFrame");
    Status (*stop)(int32_t) = mpi.bind("HI_MPI_VENC_StopRecvFrame");
    Status (*destroy)(int32_t) = mpi.bind("HI_MPI_VENC_DestroyChn");
    Status (*get_h264_vui)(int32_t, Record*) = mpi.bind("HI_MPI_VENC_GetH264Vui");
    Status (*set_h264_vui)(int32_t, const Record*) = mpi.bind("HI_MPI_VENC_SetH264Vui");
    Status (*get_h265_vui)(int32_t, Record*) = mpi.bind("HI_MPI_VENC_GetH265Vui");
    Status (*set_h265_vui)(int32_t, const Record*) = mpi.bind("HI_MPI_VENC_SetH265Vui");
    Status (*get_jpeg)(int32_t, Record*) = mpi.bind("HI_MPI_VENC_GetJpegParam");
    Status (*set_jpeg)(int32_t, const Record*) = mpi.bind("HI_MPI_VENC_SetJpegParam");
    Status (*request_key)(int32_t, abi::Bool at_once) = mpi.bind("HI_MPI_VENC_RequestIDR");
    Status (*send)(int32_t, const abi::VideoFrame*,
                   int32_t milliseconds) = mpi.bind("HI_MPI_VENC_SendFrame");
    Status (*get_stream)(int32_t, abi::Stream*,
                         int32_t milliseconds) = mpi.bind("HI_MPI_VENC_GetStream");
    Status (*release_stream)(int32_t, abi::Stream*) = mpi.bind("HI_MPI_VENC_ReleaseStream");
};

const Codecs& codecs() {
    return opened<Codecs>();
}

abi::Encoding encoding_for(const EncoderSettings& settings) {
    const bool is_jpeg = settings.codec == Codec::Jpeg;
    if (is_jpeg)
        venc::check_size(settings, {32, 32}, {8192, 8192});
    else
        venc::check_size(settings, {114, 114}, {4096, 4096});
    abi::Encoding encoding;
    encoding.size = encoding.largest = settings.mode.size;
    // The driver wants half a raw frame. The rest tells our channel from a later one of that
    // number.
    const uint32_t room = block_size_of(settings.mode) / (is_jpeg ? 1 : 2);
    encoding.buffer_size = round_up(room, 4096) + 64 * (1 + own_number() % 63);
    if (is_jpeg)
        return encoding;

    const bool is_h264 = settings.codec == Codec::H264;
    const venc::Rate rate(settings, kHighestRate);
    encoding.payload = is_h264 ? abi::Encoding::kH264 : abi::Encoding::kH265;
    encoding.profile = is_h264 ? kHighProfile : 0;
    encoding.control = is_h264 ? abi::Encoding::kH264Constant : abi::Encoding::kOldH265Constant;
    encoding.key_interval = settings.key_interval;
    encoding.rate_in = encoding.rate_out = rate.frames;
    encoding.kilobits = rate.kilobits;
    return encoding;
}

/// A later SDK refuses the old number, which it has given to MJPEG. An old one would take the later
/// number for a variable rate.
Status create_channel(int channel, abi::Encoding encoding) {
    const Status status = codecs().create(channel, &encoding);
    if (status == 0 || is(status, Fault::Exists) || encoding.payload != abi::Encoding::kH265)
        return status;
    encoding.control = abi::Encoding::kH265Constant;
    return codecs().create(channel, &encoding);
}

void take_down(int channel) {
    codecs().stop(channel);
    codecs().destroy(channel);
}

class VencEncoder : public Encoder {
public:
    explicit VencEncoder(const EncoderSettings& settings) : codec_(settings.codec) {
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
            check(codecs().request_key(channel_, 1), "make a key frame");
        abi::VideoFrame record = record_of(frame.layout());
        // The driver counts fields, and drops a frame whose number is odd or has not grown.
        record.number = fields_ += 2;
        check_driver(codecs().send(channel_, &record, kPatienceMs), "venc", "encode a frame");

        std::array<abi::Pack, 16> packs{};
        abi::Stream stream{packs.data(), packs.size()};
        check(codecs().get_stream(channel_, &stream, kPatienceMs), "encode a frame in time",
              "Lower the bit rate or the quality.");
        const auto release = [this](abi::Stream* got) { codecs().release_stream(channel_, got); };
        const std::unique_ptr<abi::Stream, decltype(release)> lent(&stream, release);
        EncodedFrame encoded;
        for (uint32_t index = 0; index < stream.pack_count; ++index) {
            const abi::Pack& pack = packs.at(index);
            venc::append(encoded, codec_, pack.unit_type, pack.bytes, pack.offset, pack.length);
        }
        return encoded;
    }

private:
    void create(const abi::Encoding& encoding) {
        join_media_system();
        clear_leftovers();
        for (channel_ = kChannels - 1; channel_ >= 0; --channel_) {
            note_ = Note({Possession::Kind::Encoder,
                          {static_cast<uint64_t>(channel_), encoding.buffer_size}});
            const Status status = create_channel(channel_, encoding);
            if (!is(status, Fault::Exists))
                return check_driver(status, "venc", "open its encoder", kMemoryAdvice);
        }
        throw Error(Error::Kind::NotFound, "All channels of the board's encoder are in use. ",
                    "/proc/umap/venc lists them. Stop one.");
    }

    Codec codec_;
    int channel_ = -1;
    uint32_t fields_ = 0;
    Note note_;
};

} // namespace

std::unique_ptr<Encoder> open_encoder(const EncoderSettings& settings) {
    return std::make_unique<VencEncoder>(settings);
}

void destroy_left_encoder(const Possession& encoder) {
    const auto channel = static_cast<int>(encoder.facts[0]);
    Record record;
    if (codecs().describe(channel, &record) == 0 &&
        record.as<abi::Encoding>().buffer_size == encoder.facts[1])
        take_down(channel);
}

} // namespace npu::board::hisilicon
