// npuyolodecode turns a detector's outputs into objects, with masks, keypoints or turned corners
// where the model gives them.
//
//   ... ! npuinfer model=yolov8n.onnx ! npuyolodecode score-threshold=0.5 classes=person ! ...

#include "decoders/yolo/yolo_decoder.h"
#include "elements/detect_parts.h"
#include "base/decoder.h"
#include "base/properties.h"

namespace npu::gst {

namespace {

class YoloDecode : public Decoder {
public:
    explicit YoloDecode(GstElement* element) : Decoder(element) {
        // Always, because an npuoverlay may begin to pixelate with any frame.
        settings.change([](YoloSettings& values) { values.lists_candidates = true; });
    }

    Settings<YoloSettings> settings;

private:
    void forget() override { decoder_ = {}; }

    Results decode(const Outputs& outputs) override {
        return decoder_.results_of(outputs, *settings.snapshot());
    }

    std::shared_ptr<const std::vector<std::string>>
    object_labels(const std::shared_ptr<const Description>& model) override {
        return decoder_.object_labels(model, *settings.snapshot());
    }

    YoloDecoder decoder_;
};

} // namespace

const ElementType& yolo_decode_type() {
    using S = YoloSettings;
    const Properties<YoloDecode> add(kAtOnce);
    static const ElementType type{
        "npuyolodecode",
        "GstNpuYoloDecode",
        "NPU YOLO decoder",
        "Filter/Analyzer/Video",
        "Turns the outputs of a YOLO model into objects",
        any_video_caps,
        Filter::parent_type(),
        Filter::init_class,
        create<YoloDecode>,
        {
            add.fraction("score-threshold", &S::score_threshold, "The least score of an object"),
            add.fraction("iou-threshold", &S::iou_threshold,
                         "The overlap above which the weaker of two boxes of a class is dropped"),
            add.integer("max-detections", &S::max_detections, 1, 10'000,
                        "The most objects in a frame"),
            add.string("classes", &S::classes,
                       "The classes to keep, as labels or numbers between commas (unset: all)"),
        }};
    return type;
}

const Listed kListedYoloDecode(yolo_decode_type);

} // namespace npu::gst
