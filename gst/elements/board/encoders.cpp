// npuh264enc, npuh265enc and npujpegenc encode video with a board's hardware.
//
//   npuvpsssrc ! npuh264enc bitrate=4000 ! h264parse ! mpegtsmux ! filesink location=out.ts

#include <algorithm>

#include <gst/video/gstvideoencoder.h>

#include "base/properties.h"
#include "elements/board/upload.h"
#include "elements/board/video_mode.h"

namespace npu::gst {

namespace {

using board::Codec;

/// For a stream that does not say.
constexpr int kUsualRate = 30;
constexpr int kSecondsBetweenKeys = 2;
constexpr int kLeastKilobits = 100;
constexpr int kMostKilobits = 100'000;
constexpr int kLongestKeyInterval = 3600;

struct EncoderProperties {
    int kilobits = 0;
    int key_interval = 0;
    int quality = 85;
};

template <Codec kCodec>
MiniRef<GstCaps> encoded_caps() {
    constexpr const char* kCaps[] = {
        "video/x-h264,stream-format=byte-stream,alignment=au",
        "video/x-h265,stream-format=byte-stream,alignment=au",
        "image/jpeg",
    };
    return MiniRef<GstCaps>(gst_caps_from_string(kCaps[static_cast<int>(kCodec)]));
}

/// Of any size, so that a wrong one gets an error which names the limits.
MiniRef<GstCaps> raw_caps() {
    return MiniRef<GstCaps>(gst_caps_from_string(GST_VIDEO_CAPS_MAKE("{NV21,NV12,I420}")));
}

board::ColorCodes codes_of(const GstVideoColorimetry& colors) {
    board::ColorCodes codes;
    if (colors.matrix == GST_VIDEO_COLOR_MATRIX_BT709)
        codes = {1, 1, 1};
    else if (colors.matrix == GST_VIDEO_COLOR_MATRIX_BT601)
        codes = {6, 6, 6};
    else if (colors.matrix == GST_VIDEO_COLOR_MATRIX_BT2020)
        codes = {9, 14, 9};
    return codes;
}

board::EncoderSettings settings_for(Codec codec, const GstVideoInfo& info,
                                    const EncoderProperties& chosen) {
    const double rate = info.fps_n > 0 ? static_cast<double>(info.fps_n) / info.fps_d : kUsualRate;
    // About 4 Mbit/s for 1080p at 30 in H.264.
    const double bits_a_pixel = codec == Codec::H264 ? 0.065 : 0.04;
    const auto within = [](double value, int least, int most) {
        return static_cast<int>(std::clamp<double>(value, least, most));
    };
    const double kilobits = bits_a_pixel * info.width * info.height * rate / 1000;
    return {codec,
            mode_of(info),
            codes_of(info.colorimetry),
            within(chosen.kilobits > 0 ? chosen.kilobits : kilobits, kLeastKilobits, kMostKilobits),
            within(chosen.key_interval > 0 ? chosen.key_interval : kSecondsBetweenKeys * rate + 0.5,
                   1, kLongestKeyInterval),
            chosen.quality,
            {info.par_n, info.par_d}};
}

class VideoEncoder : public Element {
public:
    VideoEncoder(GstElement* element, Codec codec) : Element(element), codec_(codec) {}

    static void init_class(GstElementClass* element_class);

    PropertyValues<EncoderProperties> settings;

private:
    using CodecFrame = Handle<GstVideoCodecFrame, gst_video_codec_frame_unref>;

    GstVideoEncoder* base() const { return GST_VIDEO_ENCODER(element()); }

    void close() {
        encoder_.reset();
        upload_.reset();
    }

    void set_format(GstVideoCodecState* state) {
        close();
        info_ = state->info;
        GstCaps* caps = gst_pad_get_pad_template_caps(base()->srcpad);
        GstVideoCodecState* output =
            gst_video_encoder_set_output_state(base(), gst_caps_make_writable(caps), state);
        if (codec_ == Codec::Jpeg)
            gst_video_colorimetry_from_string(&output->info.colorimetry, "1:4:0:0");
        gst_video_codec_state_unref(output);
    }

    /// A new channel starts with a key frame, and takes any change of settings.
    void open(std::shared_ptr<const EncoderProperties> chosen) {
        close();
        board::Board& board = board::find_board();
        const board::EncoderSettings wanted = settings_for(codec_, info_, *chosen);
        GST_INFO_OBJECT(element(), "Opens a channel for %d kbit/s and a key frame in %d",
                        wanted.kilobits, wanted.key_interval);
        encoder_ = board.open_encoder(wanted);
        upload_.emplace(board, info_,
                        codec_ == Codec::Jpeg ? Upload::Colors::FullBt601
                                              : Upload::Colors::AsTheyAre);
        opened_with_ = std::move(chosen);
    }

    void encode(GstVideoCodecFrame* frame) {
        if (auto chosen = settings.snapshot(); !encoder_ || chosen != opened_with_)
            open(std::move(chosen));
        auto [bytes, is_key] = encoder_->encode(*upload_->frame_for(frame->input_buffer),
                                                GST_VIDEO_CODEC_FRAME_IS_FORCE_KEYFRAME(frame));
        GST_LOG_OBJECT(element(), "Encoded a frame into %zu bytes", bytes.size());
        if (is_key)
            GST_VIDEO_CODEC_FRAME_SET_SYNC_POINT(frame);
        // No frame refers to a later one.
        frame->dts = frame->pts;
        using Bytes = std::vector<uint8_t>;
        auto* kept = new Bytes(std::move(bytes));
        frame->output_buffer = gst_buffer_new_wrapped_full(
            GstMemoryFlags(), kept->data(), kept->size(), 0, kept->size(), kept,
            [](gpointer owned) { delete static_cast<Bytes*>(owned); });
    }

    Codec codec_;
    GstVideoInfo info_{};
    std::shared_ptr<const EncoderProperties> opened_with_;
    std::unique_ptr<board::Encoder> encoder_;
    std::optional<Upload> upload_;
};

void VideoEncoder::init_class(GstElementClass* element_class) {
    auto* klass = GST_VIDEO_ENCODER_CLASS(element_class);
    klass->stop = [](GstVideoEncoder* base) -> gboolean {
        of<VideoEncoder>(base).close();
        of<VideoEncoder>(base).recover();
        return TRUE;
    };
    // After a seek, the stream must start again with a key frame.
    klass->flush = klass->stop;
    klass->set_format = [](GstVideoEncoder* base, GstVideoCodecState* state) -> gboolean {
        of<VideoEncoder>(base).set_format(state);
        return TRUE;
    };
    klass->propose_allocation = [](GstVideoEncoder*, GstQuery* query) -> gboolean {
        accept_strides(query);
        return TRUE;
    };
    klass->handle_frame = [](GstVideoEncoder* base, GstVideoCodecFrame* given) {
        CodecFrame frame(given);
        auto& self = of<VideoEncoder>(base);
        if (!self.attempt([&] { self.encode(frame.get()); }))
            return GST_FLOW_ERROR;
        return gst_video_encoder_finish_frame(base, frame.release());
    };
}

std::vector<Property> properties_for(Codec codec) {
    using S = EncoderProperties;
    const Properties<VideoEncoder> add(kAtOnce);
    if (codec == Codec::Jpeg)
        return {add.integer("quality", &S::quality, 1, 99,
                            "From the smallest file to the best picture")};
    return {add.integer("bitrate", &S::kilobits, 0, kMostKilobits,
                        "In kbit/s (0: to suit the size and the rate)"),
            add.integer("key-interval", &S::key_interval, 0, kLongestKeyInterval,
                        "Frames from one key frame to the next (0: two seconds)")};
}

template <Codec kCodec>
const ElementType& encoder_type() {
    constexpr const char* kNames[][4] = {
        {"npuh264enc", "GstNpuH264Enc", "Board H.264 encoder",
         "Encodes H.264 on a Sophgo or HiSilicon chip"},
        {"npuh265enc", "GstNpuH265Enc", "Board H.265 encoder",
         "Encodes H.265 on a Sophgo or HiSilicon chip"},
        {"npujpegenc", "GstNpuJpegEnc", "Board JPEG encoder",
         "Encodes JPEG on a Sophgo or HiSilicon chip"},
    };
    const auto [name, type_name, long_name, description] = kNames[static_cast<int>(kCodec)];
    static const ElementType type{
        name,
        type_name,
        long_name,
        kCodec == Codec::Jpeg ? "Codec/Encoder/Image/Hardware" : "Codec/Encoder/Video/Hardware",
        description,
        raw_caps,
        GST_TYPE_VIDEO_ENCODER,
        VideoEncoder::init_class,
        [](GstElement* element) { return std::make_unique<VideoEncoder>(element, kCodec); },
        properties_for(kCodec),
        encoded_caps<kCodec>};
    return type;
}

const Listed kListedH264(encoder_type<Codec::H264>);
const Listed kListedH265(encoder_type<Codec::H265>);
const Listed kListedJpeg(encoder_type<Codec::Jpeg>);

} // namespace

} // namespace npu::gst
