// npudecode turns a model's outputs into results, with the decoder that fits the model. The other
// four elements here stand for one decoder each, and have only its properties.
//
//   ... ! npuinfer model=yolov8n.onnx ! npudecode score-threshold=0.5 classes=person ! ...
//   ... ! npuinfer model=resnet.onnx labels=imagenet.txt ! npuclassdecode top-k=3 ! ...

#include "base/filter.h"
#include "base/messages.h"
#include "base/properties.h"
#include "decoders/decoding.h"
#include "elements/detect_parts.h"
#include "meta/meta.h"

namespace npu::gst {

namespace {

struct DecodeSettings {
    Settings typed;
};

class Decode : public Filter {
public:
    Decode(GstElement* element, const DecoderFactory* wanted) : Filter(element), wanted_(wanted) {}

    PropertyValues<DecodeSettings> settings;

private:
    void start() override {
        // Always, because an npuoverlay may begin to pixelate with any frame.
        decoding_.emplace(wanted_).list_candidates();
        in_force_.reset();
        still_ = {};
    }

    void stop() override { decoding_.reset(); }

    MiniRef<GstBuffer> process(MiniRef<GstBuffer> frame) override {
        const auto* outputs = Attachment<FrameOutputs>::find(frame.get());
        if (!outputs)
            throw Error(Error::Kind::Settings, "Frames arrive without a model's outputs. Put ",
                        "npupreprocess ! npuinfer right before this element.");
        if (auto latest = settings.snapshot(); latest != in_force_) {
            decoding_->set_options(latest->typed);
            in_force_ = std::move(latest);
        }
        Results found = decoding_->decode(*outputs->payload);
        still_.complete(found, outputs->payload->stillness);
        for (const std::string& warning : decoding_->take_warnings())
            post_warning(element(), warning);
        GST_LOG_OBJECT(element(), "%zu regions give %zu objects", outputs->payload->parts.size(),
                       found.objects.size());
        const bool refines = outputs->payload->report.refines;

        frame = make_writable(std::move(frame));
        const Rect visible = visible_rect(info(), frame.get());
        replace_outputs(frame.get(), std::move(found), visible);
        if (refines) {
            auto refined = std::make_shared<Results>(*results_in(frame.get(), visible));
            decoding_->refine(*refined);
            attach<Results>(frame.get(), std::move(refined), visible);
        }
        return frame;
    }

    const DecoderFactory* wanted_;
    std::optional<Decoding> decoding_;
    StillResults still_;
    std::shared_ptr<const DecodeSettings> in_force_;
};

/// With no decoder, it takes any.
ElementType type_for(const DecoderFactory* wanted, const char* name, const char* type_name,
                     const char* long_name, const char* description) {
    return {
        name,
        type_name,
        long_name,
        "Filter/Analyzer/Video",
        description,
        any_video_caps,
        Filter::parent_type(),
        Filter::init_class,
        [wanted](GstElement* element) { return std::make_unique<Decode>(element, wanted); },
        Properties<Decode>(kAtOnce).keys(wanted ? wanted->options : options_of(built_in_decoders()),
                                         &DecodeSettings::typed)};
}

const ElementType& yolo_decode_type() {
    static const ElementType type =
        type_for(&yolo_decoder(), "npuyolodecode", "GstNpuYoloDecode", "NPU YOLO decoder",
                 "Turns a detector's outputs into objects");
    return type;
}

const ElementType& class_decode_type() {
    static const ElementType type =
        type_for(&classes_decoder(), "npuclassdecode", "GstNpuClassDecode", "NPU class decoder",
                 "Turns the output of a classifier into its best classes");
    return type;
}

const ElementType& embed_decode_type() {
    static const ElementType type =
        type_for(&embedding_decoder(), "npuembeddecode", "GstNpuEmbedDecode",
                 "NPU embedding decoder", "Turns the output of a feature extractor into a vector");
    return type;
}

const ElementType& seg_decode_type() {
    static const ElementType type = type_for(
        &segmentation_decoder(), "npusegdecode", "GstNpuSegDecode", "NPU segmentation decoder",
        "Turns the outputs of a segmentation model into a class for each pixel");
    return type;
}

} // namespace

const ElementType& decode_type() {
    static const ElementType type = type_for(nullptr, "npudecode", "GstNpuDecode", "NPU decoder",
                                             "Turns the outputs of any known model into results");
    return type;
}

const Listed kListedDecoders[] = {Listed(decode_type), Listed(yolo_decode_type),
                                  Listed(class_decode_type), Listed(embed_decode_type),
                                  Listed(seg_decode_type)};

} // namespace npu::gst
